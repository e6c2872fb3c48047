package dev.berth.cli.simulation;

import picocli.CommandLine.Command;

@Command(
    name = "trace",
    description = "Measure the engine's policies on a public workload trace.",
    subcommands = {PackCommand.class, TraceReplayCommand.class},
    footer = {
      "",
      "Example:",
      "  berth trace pack nodes.csv pods.csv --out placed.csv",
      "  berth trace replay KTH-SP2.swf --out starts.csv"
    })
public final class TraceCommand {}
