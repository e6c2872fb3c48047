package dev.berth.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.berth.cli.testing.Berth;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

class HelpTest {
  private static final Pattern WORD = Pattern.compile("'[^']*'|\\S+");

  private static Stream<CommandSpec> under(CommandLine parent) {
    return parent.getSubcommands().values().stream()
        .flatMap(child -> Stream.concat(Stream.of(child.getCommandSpec()), under(child)));
  }

  private static List<CommandSpec> commands() {
    return under(Subcommands.parserFor("")).toList();
  }

  @Test
  void everyCommandHasAnExampleThatParses() {
    assertThat(commands()).hasSizeGreaterThan(Subcommands.NAMES.size());
    for (CommandSpec command : commands()) {
      String footer = String.join("\n", command.usageMessage().footer()).replace("%n", "\n");
      List<String> examples =
          footer.lines().filter(line -> line.contains(command.qualifiedName())).toList();
      assertThat(examples).as("examples of " + command.qualifiedName()).isNotEmpty();
      for (String example : examples) {
        String line = example.substring(example.indexOf("berth ") + "berth ".length());
        String[] words =
            WORD.matcher(line.split(" {2}| && | > |\\)$", 2)[0])
                .results()
                .map(MatchResult::group)
                .toArray(String[]::new);
        assertThatCode(() -> Subcommands.parserFor(words[0]).parseArgs(words))
            .as(example)
            .doesNotThrowAnyException();
      }
    }
  }

  @Test
  void theManualNamesEveryCommand() throws IOException {
    String manual = Files.readString(Berth.ROOT.resolve("docs/cli.md"));

    assertThat(Subcommands.NAMES).allSatisfy(name -> assertThat(manual).contains("`" + name));
  }

  @Test
  void theManualAndTheReadmeNameNoFlagThatDoesNotExist() throws IOException {
    List<String> flags =
        commands().stream()
            .flatMap(command -> command.options().stream())
            .map(OptionSpec::names)
            .flatMap(Arrays::stream)
            .toList();
    for (String page : List.of("README.md", "docs/cli.md")) {
      String text = Files.readString(Berth.ROOT.resolve(page));
      assertThat(Pattern.compile("--[a-z][a-z-]+").matcher(text).results().map(MatchResult::group))
          .as(page)
          .isNotEmpty()
          .isSubsetOf(flags);
    }
  }
}
