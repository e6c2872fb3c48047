package dev.berth.cli;

import dev.berth.cli.api.GatewayRefusal;
import dev.berth.cli.terminal.Failure;
import dev.berth.cli.terminal.Say;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.spec.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine;
import picocli.CommandLine.IExecutionExceptionHandler;
import picocli.CommandLine.IParameterExceptionHandler;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever a command throws into one line on stderr and an exit code. */
final class Errors implements IParameterExceptionHandler, IExecutionExceptionHandler {
  @Override
  public int handleParseException(ParameterException error, String[] args) {
    CommandLine command = error.getCommandLine();
    if (args.length == 0 || String.valueOf(error.getMessage()).contains("required subcommand")) {
      command.usage(System.err);
      return Failure.USAGE;
    }
    String hint = "See `" + command.getCommandSpec().qualifiedName() + " --help`.";
    if (error instanceof UnmatchedArgumentException unmatched) {
      List<String> near = unmatched.getSuggestions();
      hint = near.isEmpty() ? hint : "Did you mean " + near.get(0) + "? " + hint;
    }
    return report(Failure.usage(error.getMessage() + ". " + hint));
  }

  @Override
  public int handleExecutionException(Exception error, CommandLine command, ParseResult parsed) {
    if (Logging.wantsStackTraces()) {
      error.printStackTrace(System.err);
    }
    return report(explain(error));
  }

  private static int report(Failure failure) {
    Say.error(failure.getMessage());
    return failure.exitCode();
  }

  private static Failure explain(Throwable error) {
    Throwable cause = error.getCause();
    if (cause != null
        && (error instanceof UncheckedIOException
            || error instanceof CompletionException
            || error instanceof ExecutionException)) {
      return explain(cause);
    }
    if (error instanceof Failure failure) {
      return failure;
    }
    if (error instanceof GatewayRefusal problem) {
      return problem.asFailure();
    }
    if (error instanceof UnreachableException unreachable) {
      return Failure.unreachable(unreachable.getMessage());
    }
    if (error instanceof SetupException setup) {
      return Failure.failed(setup.getMessage());
    }
    if (error instanceof Refusal refusal) {
      return Failure.usage(refusal.getMessage());
    }
    if (error instanceof FileSystemException file) {
      return Failure.usage(file.getFile() + ": " + problem(file));
    }
    if (error instanceof IOException) {
      return Failure.failed(String.valueOf(error.getMessage()));
    }
    return Failure.failed(error + ". Run it again with BERTH_LOG=info for details.");
  }

  private static String problem(FileSystemException error) {
    if (error instanceof NoSuchFileException) {
      return "no such file or directory; check the path";
    }
    if (error instanceof AccessDeniedException) {
      return "permission denied; check its owner and mode";
    }
    if (error instanceof FileAlreadyExistsException) {
      return "a file is in the way; move it or choose another path";
    }
    return String.valueOf(error.getReason());
  }
}
