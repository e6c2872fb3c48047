package dev.berth.importers;

import dev.berth.schemas.files.Source;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.io.IOException;
import java.io.StringReader;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.InputSource;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/** Reads Hadoop's XML of names and values. It refuses a DOCTYPE, so no entity is ever resolved. */
final class HadoopXml extends DefaultHandler {
  private static final int MAX_PROPERTIES = 100_000;

  private final String source;
  private final int linesBefore;
  private final Warnings warnings;
  private final Map<String, HadoopProperty> settings = new LinkedHashMap<>();
  private final StringBuilder text = new StringBuilder();
  private @Nullable Locator locator;
  private int depth;
  private int nameLine;
  private String name = "";
  private String value = "";

  private HadoopXml(String source, int linesBefore, Warnings warnings) {
    this.source = source;
    this.linesBefore = linesBefore;
    this.warnings = warnings;
  }

  /** By name. As in Hadoop, the last of two properties with one name counts. */
  static Map<String, HadoopProperty> read(Source source, int linesBefore, Warnings warnings) {
    HadoopXml handler = new HadoopXml(source.name(), linesBefore, warnings);
    try {
      SAXParserFactory parsers = SAXParserFactory.newDefaultInstance();
      parsers.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
      parsers.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      parsers.newSAXParser().parse(new InputSource(new StringReader(source.text())), handler);
    } catch (SAXException | IOException e) {
      String problem = Text.printable(Text.clip(String.valueOf(e.getMessage()), 300));
      throw Refusal.invalid(
          handler.at(e instanceof SAXParseException fault ? fault.getLineNumber() : 1)
              + (problem.contains("disallow-doctype-decl")
                  ? "a DOCTYPE is refused, since entities are never resolved; remove it"
                  : "not valid XML: " + problem));
    } catch (ParserConfigurationException e) {
      throw new IllegalStateException(e);
    }
    return handler.settings;
  }

  @Override
  public void setDocumentLocator(Locator locator) {
    this.locator = locator;
  }

  @Override
  public void startElement(String uri, String localName, String element, Attributes attributes) {
    int line = locator == null ? 1 : locator.getLineNumber();
    if (++depth > Limits.FILE_DEPTH) {
      throw Refusal.limit(at(line) + "the limit is " + Limits.FILE_DEPTH + " levels of nesting");
    }
    if (settings.size() > MAX_PROPERTIES) {
      throw Refusal.limit(at(line) + "the limit is 100,000 properties");
    }
    text.setLength(0);
    if (element.equals("property")) {
      name = Objects.requireNonNullElse(attributes.getValue("name"), "");
      value = Objects.requireNonNullElse(attributes.getValue("value"), "");
    } else if (element.endsWith(":include")) {
      warnings.add(linesBefore + line, "included files are not read; paste their properties in");
    }
    if (element.equals("property") || element.equals("name")) {
      nameLine = linesBefore + line;
    }
  }

  @Override
  public void characters(char[] characters, int start, int length) {
    text.append(characters, start, length);
  }

  @Override
  public void endElement(String uri, String localName, String element) {
    depth--;
    if (element.equals("name")) {
      name = text.toString().strip();
    } else if (element.equals("value")) {
      value = text.toString();
    } else if (element.equals("property") && !value.isEmpty()) {
      settings.put(name, new HadoopProperty(source, nameLine, name, value));
    }
  }

  private String at(int line) {
    return source + ":" + (linesBefore + Math.max(line, 1)) + ": ";
  }
}
