package dev.berth.cli.jobs;

import picocli.CommandLine.Command;

@Command(
    name = "rollout",
    description = "Pause, resume, roll back or abort a service's update.",
    synopsisSubcommandLabel = "ACTION JOB",
    subcommands = {
      RolloutCommand.Pause.class,
      RolloutCommand.Resume.class,
      RolloutCommand.Rollback.class,
      RolloutCommand.Abort.class
    },
    footer = {"", "Example:", "  berth rollout rollback web --wait"})
public final class RolloutCommand {
  @Command(
      name = "pause",
      description = "Change no more instances until it is resumed.",
      footer = {"", "Example:", "  berth rollout pause web"})
  static final class Pause extends JobAction {
    Pause() {
      super("pause");
    }
  }

  @Command(
      name = "resume",
      description = "Go on with a paused update.",
      footer = {"", "Example:", "  berth rollout resume web --wait"})
  static final class Resume extends JobAction.Gradual {
    Resume() {
      super("resume");
    }
  }

  @Command(
      name = "rollback",
      description = "Undo the current update, or the last finished one.",
      footer = {"", "Example:", "  berth rollout rollback web --wait"})
  static final class Rollback extends JobAction.Gradual {
    Rollback() {
      super("rollback");
    }
  }

  @Command(
      name = "abort",
      description = "End the update, and leave each instance as it is.",
      footer = {"", "Example:", "  berth rollout abort web"})
  static final class Abort extends JobAction {
    Abort() {
      super("abort");
    }
  }
}
