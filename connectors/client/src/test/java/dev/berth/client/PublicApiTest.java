package dev.berth.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PublicApiTest {
  @Test
  void signaturesHoldOnlyRecordsAndJdkTypes() {
    Pattern qualified = Pattern.compile("[a-z]+(\\.[a-z]+)+\\.[A-Z]\\w*");

    List<String> types =
        Stream.of(BerthClient.class, BerthException.class, RejectedException.class)
            .flatMap(PublicApiTest::signatures)
            .flatMap(signature -> qualified.matcher(signature).results())
            .map(MatchResult::group)
            .toList();

    assertThat(types)
        .contains("dev.berth.avro.JobStatus")
        .allMatch(type -> type.matches("(java|dev\\.berth\\.(avro|client))\\..*"));
  }

  private static Stream<String> signatures(Class<?> type) {
    Stream<String> members =
        Stream.<Executable>concat(Stream.of(type.getMethods()), Stream.of(type.getConstructors()))
            .filter(member -> Modifier.isPublic(member.getModifiers()))
            .map(Executable::toGenericString);
    return Stream.concat(members, Stream.of(type.getSuperclass().getName()));
  }
}
