package dev.berth.cli.history;

import picocli.CommandLine.Command;

@Command(name = "replay", description = "Run the pool's past again under other settings.")
public final class ReplayCommand {}
