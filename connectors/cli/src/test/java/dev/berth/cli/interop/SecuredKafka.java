package dev.berth.cli.interop;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import dev.berth.cli.testing.Berth;
import dev.berth.embedded.Broker;
import dev.berth.embedded.DevRegistry;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.utils.internals.SecurityUtils;

/** A broker with SASL that grants each part exactly what the table in docs/security.md lists. */
final class SecuredKafka implements AutoCloseable {
  static final String PASSWORD_SUFFIX = "-secret-41";

  private static final List<String> PARTS =
      List.of(
          "scheduler",
          "gateway",
          "agent",
          "producer",
          "analyst",
          "backup",
          "worker",
          "orders",
          "billing");

  private final Broker broker;
  private final DevRegistry registry;

  SecuredKafka(Path data) throws IOException {
    String users =
        Stream.concat(PARTS.stream(), Stream.of("root"))
            .map(user -> " user_%s=\"%s\"".formatted(user, user + PASSWORD_SUFFIX))
            .collect(joining());
    Map<String, String> overrides =
        Map.of(
            "listener.security.protocol.map", "CLIENT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
            "sasl.enabled.mechanisms", "PLAIN",
            "sasl.mechanism.inter.broker.protocol", "PLAIN",
            "listener.name.client.plain.sasl.jaas.config", jaas("root").replace(";", users + ";"),
            "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            // Only the broker talks to the controller's listener, and does so anonymously.
            "super.users", "User:root;User:ANONYMOUS");
    broker = Broker.start(new Broker.Settings(data, 0, overrides));
    registry = DevRegistry.start(new DevRegistry.Settings(broker.bootstrap(), 0, login("root")));
    List<AclBinding> acls = documentedAcls();
    try (Admin admin = as("root").admin()) {
      Futures.join(admin.createAcls(acls).all());
      await()
          .atMost(Jobs.PATIENCE)
          .until(
              () ->
                  Futures.join(admin.describeAcls(AclBindingFilter.ANY).values())
                      .containsAll(acls));
    }
  }

  Connection as(String user) {
    return Connection.of(settings(user));
  }

  Map<String, String> settings(String user) {
    Map<String, String> settings = new HashMap<>(login(user));
    settings.put("bootstrap.servers", broker.bootstrap());
    settings.put("schema.registry.url", registry.url());
    return settings;
  }

  private static Map<String, String> login(String user) {
    return Map.of(
        "security.protocol", "SASL_PLAINTEXT",
        "sasl.mechanism", "PLAIN",
        "sasl.jaas.config", jaas(user));
  }

  private static String jaas(String user) {
    return "%s required username=\"%s\" password=\"%s\";"
        .formatted(PlainLoginModule.class.getName(), user, user + PASSWORD_SUFFIX);
  }

  private static List<AclBinding> documentedAcls() throws IOException {
    List<AclBinding> acls = new ArrayList<>();
    for (String line : Files.readAllLines(Berth.ROOT.resolve("docs/security.md"))) {
      String[] cells = line.replace("`", "").split(" *\\| *", -1);
      if (cells.length != 6 || !(PARTS.contains(cells[1]) || cells[1].equals("application"))) {
        continue;
      }
      for (String user :
          cells[1].equals("application") ? List.of("orders", "billing") : List.of(cells[1])) {
        for (String name : cells[3].split(", ", -1)) {
          ResourcePattern resource =
              new ResourcePattern(
                  SecurityUtils.resourceType(cells[2]),
                  name.replace("*", "").replace("NAME", user),
                  name.endsWith("*") ? PatternType.PREFIXED : PatternType.LITERAL);
          for (String operation : cells[4].split(", ", -1)) {
            AccessControlEntry entry =
                new AccessControlEntry(
                    "User:" + user,
                    "*",
                    SecurityUtils.operation(operation),
                    AclPermissionType.ALLOW);
            acls.add(new AclBinding(resource, entry));
          }
        }
      }
    }
    return acls;
  }

  @Override
  public void close() {
    registry.close();
    broker.close();
  }
}
