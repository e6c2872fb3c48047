package dev.berth.gateway.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.gateway.testing.Programs;
import dev.berth.gateway.testing.Staged;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium. The page redraws itself, so every look and click is tried until it holds. */
final class Browser implements AutoCloseable {
  // Selenium warns that it has no DevTools bindings, which these tests do not use.
  private static final Logger SELENIUM = Logger.getLogger("org.openqa.selenium");

  private final ChromeDriver driver;

  Browser() {
    SELENIUM.setLevel(Level.SEVERE);
    ChromeOptions options = new ChromeOptions().setBinary(Programs.require("chromium").toFile());
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--hide-scrollbars",
        "--window-size=1280,900");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
    ChromeDriverService service =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(Programs.require("chromedriver").toFile())
            .build();
    driver = new ChromeDriver(service, options);
  }

  /** Loads the console afresh, as following a shared link does. */
  void open(String gatewayUrl, String route) {
    driver.get("about:blank");
    driver.get(gatewayUrl + "/#/" + route);
  }

  String address() {
    return driver.getCurrentUrl();
  }

  Object run(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  @SuppressWarnings("unchecked")
  List<String> texts(String selector) {
    return (List<String>)
        run(
            "return [...document.querySelectorAll(arguments[0])]"
                + ".map(each => each.innerText.replace(/\\s+/g, ' ').trim())",
            selector);
  }

  void sees(String selector, String... parts) {
    Staged.soon()
        .untilAsserted(() -> assertThat(String.join("\n", texts(selector))).contains(parts));
  }

  void seesExactly(String selector, String... texts) {
    Staged.soon().untilAsserted(() -> assertThat(texts(selector)).containsExactly(texts));
  }

  void seesCount(String selector, int count) {
    Staged.soon().untilAsserted(() -> assertThat(texts(selector)).hasSize(count));
  }

  /** Clicks the last link or button with this text, which in a dialog is the dialog's. */
  void click(String label) {
    By target = By.xpath("(//a|//button)[normalize-space()='" + label + "'][last()]");
    Staged.soon()
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(() -> driver.findElement(target).click());
  }

  void type(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  void prefer(String colourScheme) {
    Map<String, String> feature = Map.of("name", "prefers-color-scheme", "value", colourScheme);
    driver.executeCdpCommand("Emulation.setEmulatedMedia", Map.of("features", List.of(feature)));
  }

  /** What scripts and the security policy have complained of since the last call. */
  List<String> errors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .filter(entry -> entry.getLevel().intValue() >= Level.WARNING.intValue())
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("Failed to load resource"))
        .toList();
  }

  /** Saves a picture of the whole page at this width. */
  void photograph(Path file, int width) throws IOException {
    resize(width, 600);
    resize(width, ((Number) run("return document.documentElement.scrollHeight")).intValue());
    Files.createDirectories(file.getParent());
    Files.write(file, driver.getScreenshotAs(OutputType.BYTES));
    driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
  }

  private void resize(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  @Override
  public void close() {
    driver.quit();
  }
}
