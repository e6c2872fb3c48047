package dev.berth.gateway.console;

import static dev.berth.gateway.testing.Cluster.awaitJob;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.gateway.Gateway;
import dev.berth.gateway.GatewaySettings;
import dev.berth.gateway.testing.Cluster;
import dev.berth.gateway.testing.Http;
import dev.berth.gateway.testing.Staged;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.openqa.selenium.Keys;

/** The console in real Chromium, on the real scheduler. */
@ResourceLock(Cluster.LOCK)
class ConsoleTest {
  private static Browser browser;

  @BeforeAll
  static void start() {
    browser = new Browser();
    BusyPool.fill();
  }

  @AfterAll
  static void stop() {
    if (browser != null) {
      browser.close();
    }
  }

  @AfterEach
  void nothingWentWrongInThePage() {
    assertThat(browser.errors()).isEmpty();
  }

  private static void open(String route) {
    browser.open(Cluster.OPEN.url(), route);
  }

  @Test
  void theOverviewLeadsToWhyAJobWaits() {
    open("");
    browser.sees(".usage", "CPU", "of 672", "Memory", "GPU", "of 48");
    browser.sees("[aria-label='Waiting work']", "no-room", "job-limit", "40 instances in 1 job");
    browser.sees("[aria-label='Recent rejections']", "queue-closed", "old-report");

    browser.run("document.querySelector('a[href$=\"reason=no-room\"]').click()");
    browser.click("train-detector");
    browser.sees(".callout", "Why it waits", "no-room", "4 gpu");
    browser.sees(".causes li", "5 fail \"zone in (a, b)\"");
    browser.seesExactly("main h2", "Why it waits", "Instances", "Timeline", "Logs", "Spec");
    browser.sees(".attempt", "v1 on gpu-0");
    browser.sees("log-pane", "loaded 118,287 images");
    browser.sees("pre", "timeLimit: 6h");
  }

  @Test
  void jobsAreSearchedAndPagedByKeyboardAndTheAddressCanBeShared() {
    open("default/jobs");
    browser.seesCount("tbody tr", 50);
    browser.type("/", "report-");
    browser.sees(".heading", BusyPool.FILLER_JOBS + " jobs");
    browser.click("Next page");
    browser.seesCount("tbody tr", BusyPool.FILLER_JOBS - 50);

    open(browser.address().split("#/", 2)[1]);
    browser.seesCount("tbody tr", BusyPool.FILLER_JOBS - 50);
    browser.type("/", Keys.END, "x");
    browser.sees(".empty", "No job matches");
    browser.type(Keys.BACK_SPACE, "59");
    browser.seesExactly("tbody a.name", "report-59");
    browser.type(Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB, Keys.ENTER);
    browser.seesExactly("h1", "report-59");
  }

  @Test
  void showsTheQueueTreeAndEachDevice() {
    open("default/queues");
    browser.seesExactly(
        ".branch a", "legacy", "prod", "data", "web", "research", "speech", "vision", "scratch");
    browser.sees("tr[data-key='prod.data']", "96 40 guaranteed, max 96", "etl");
    browser.sees("tr[data-key='legacy']", "closed");

    browser.click("Nodes");
    browser.seesCount(".devices span", 48);
    browser.sees(".node[data-key='cpu-03']", "draining", "Drained by");
    browser.run("document.querySelector('summary').focus()");
    browser.type(Keys.ENTER);
    browser.sees("details", "search-api");
    browser.sees(".node", "Reserved for train-detector");
  }

  @Test
  void anUpdateIsPausedResumedAndRolledBackAndTheJobCancelled() {
    Http http = Cluster.newPool("steered");
    String service =
        "{'name': 'web', 'type': 'service', 'instances': 3, 'command': '%s', 'update': {'watch': '1h'}}";
    http.with("Berth-User", System.getProperty("user.name"))
        .post("jobs", service.formatted("v1"))
        .ok();
    awaitJob(http, "web", "healthy", 3);
    open("steered/jobs/web");
    browser.seesExactly(".heading button", "Cancel job");

    http.with("Berth-User", System.getProperty("user.name"))
        .put("jobs/web", service.formatted("v2"))
        .ok();
    browser.sees(
        "[aria-label=Update]", "rolling", "v2 1 instance running", "v1 2 instances running");
    browser.click("Pause update");
    browser.click("Resume update");
    browser.sees("[aria-label=Update]", "rolling");
    browser.click("Roll back");
    browser.sees("dialog", "Roll back: web?");
    browser.type(Keys.ESCAPE);
    browser.seesCount("dialog", 0);
    assertThat(http.json("jobs/web").path("update").asText()).isEqualTo("rolling");

    browser.click("Roll back");
    browser.sees("dialog", "Roll back: web?");
    browser.type(Keys.TAB, Keys.ENTER);
    browser.sees("[aria-label=Update] .badge", "-back");
    browser.click("Cancel job");
    browser.click("Cancel job");
    browser.sees(".heading", "cancelled");
    browser.seesCount(".heading button", 0);
  }

  @Test
  void whatUsersWroteStaysText() {
    String markup = "<b id=made>bold</b>";
    Http http = Cluster.newPool("text");
    String job = "{'name': 'odd', 'user': '<i>', 'command': '%s', 'env': {'OUTPUT': '%s'}}";
    http.post("jobs", job.formatted(markup, "1%\\r99%\\n\\u001b[31m" + markup + "\\u0007 é\\n"))
        .ok();
    open("text/jobs");
    browser.sees("tbody", markup, "<i>");
    browser.click("odd");
    browser.seesExactly("log-pane div", "99%", markup + " é");
    browser.sees("pre", markup);
    browser.seesCount("#made", 0);
    open("text/jobs/%3Cb%20id%3Dmade%3E");
    browser.sees("main", "Not found", "<b id=made>");
  }

  @Test
  void aTokenDecidesWhatIsOffered() {
    browser.open(Cluster.GUARDED.url(), "default/jobs/sweep");
    signIn("stranger");
    browser.sees("form", "does not know that token");
    browser.run("document.querySelector('form').reset()");
    signIn("bo");
    browser.sees("[aria-label=Logs]", "Only ana and admins");
    browser.seesCount(".heading button", 0);

    browser.click("Sign out");
    signIn("ana");
    browser.seesExactly(".heading button", "Cancel job");
    browser.seesCount("log-pane", 1);
    assertThat(browser.address()).doesNotContain(Cluster.token("ana"));
  }

  private static void signIn(String user) {
    browser.seesExactly("h1", "Sign in");
    browser.run("document.querySelector('input').focus()");
    browser.type(Cluster.token(user), Keys.ENTER);
  }

  @Test
  void saysWhenItIsEmptyAndWhenItHasLostItsConnection() {
    Cluster.as("root", "bare").put("/v1/pools/bare", "{}").ok();
    Gateway gateway = Gateway.start(GatewaySettings.loopback(Cluster.CONNECTION, 0));
    browser.open(gateway.url(), "bare/overview");
    browser.sees("main", "No node has joined", "Nothing is waiting", "Nothing has been rejected");
    browser.click("Jobs");
    browser.sees("main", "no jobs yet");

    gateway.close();
    browser.sees("#connection", "Connection lost");
    browser.sees("main", "no jobs yet");
    try (Gateway again =
        Gateway.start(GatewaySettings.loopback(Cluster.CONNECTION, gateway.port()))) {
      new Http(again.url()).in("bare").post("jobs", "{'name': 'first', 'command': 'run'}").ok();
      browser.sees("tbody", "first");
      browser.seesCount("#connection p", 0);
    }
  }

  @Test
  void followsTheSystemsColoursUntilToldOtherwise() {
    String background = "return getComputedStyle(document.documentElement).backgroundColor";
    open("default/queues");
    browser.prefer("light");
    Object light = browser.run(background);
    browser.prefer("dark");
    assertThat(browser.run(background)).isNotEqualTo(light);
    browser.click("Theme");
    open("default/queues");
    Staged.soon().until(() -> light.equals(browser.run(background)));
    browser.run("localStorage.clear()");
  }

  @Test
  @EnabledIfSystemProperty(named = "berth.screenshots", matches = ".+")
  void photographsEveryPage() throws IOException {
    Path directory = Path.of(System.getProperty("berth.screenshots"));
    Map<String, String> lastToAppear =
        Map.of(
            "overview", ".usage",
            "jobs", "tbody",
            "jobs/train-detector", ".story",
            "jobs/storefront", ".story",
            "jobs/convert-labels", ".story",
            "queues", "tbody",
            "nodes", ".node",
            "rejections", "tbody");
    for (Map.Entry<String, String> page : lastToAppear.entrySet()) {
      open("default/" + page.getKey());
      browser.seesCount("h1", 1);
      Staged.soon().until(() -> !browser.texts(page.getValue()).isEmpty());
      for (String scheme : List.of("dark", "light")) {
        browser.prefer(scheme);
        browser.photograph(
            directory.resolve(page.getKey().replace('/', '-') + "-" + scheme + ".png"), 1280);
      }
      browser.photograph(directory.resolve(page.getKey().replace('/', '-') + "-narrow.png"), 420);
    }
  }
}
