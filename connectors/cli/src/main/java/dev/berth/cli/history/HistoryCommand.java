package dev.berth.cli.history;

import picocli.CommandLine.Command;

@Command(name = "history", description = "List ended jobs.")
public final class HistoryCommand {}
