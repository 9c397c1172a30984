package io.tidewater.operators.format.internal.jsonschema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.registry.SchemaSource;
import io.tidewater.operators.format.internal.text.Excerpts;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A schema and those that it refers to. A {@code $ref} leads only to these: nothing is fetched. */
final class SchemaDocuments {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Each id below a base holds a copy of it. */
  private static final int MAX_BASE_LENGTH = 500;

  /**
   * A part of a schema.
   *
   * @param root the whole that a {@code #} in it stands for
   * @param base what the other references in it are relative to
   */
  record Place(JsonNode node, JsonNode root, String base) {
    Place at(JsonNode inner) {
      return new Place(inner, root, base);
    }
  }

  private final Place main;
  private final Map<String, Place> byName = new HashMap<>();
  private final IdentityHashMap<JsonNode, Map<String, JsonNode>> anchors = new IdentityHashMap<>();
  private final IdentityHashMap<JsonNode, Place> roots = new IdentityHashMap<>();

  SchemaDocuments(SchemaSource source) throws BadValueException {
    // One text may be imported under many names.
    Map<String, Place> byText = new HashMap<>();
    for (SchemaSource.Reference reference : source.references()) {
      Place document = byText.get(reference.text());
      if (document == null) {
        document = add(reference.text(), reference.name());
        byText.put(reference.text(), document);
      }
      byName.put(reference.name(), document);
    }
    main = add(source.text(), "");
  }

  Place main() {
    return main;
  }

  /** The same place, as a whole of its own if it has an id. */
  Place enter(Place place) {
    return roots.getOrDefault(place.node(), place);
  }

  Place resolve(String reference, Place from) throws BadValueException {
    int hash = reference.indexOf('#');
    String name = hash < 0 ? reference : reference.substring(0, hash);
    String fragment = hash < 0 ? "" : reference.substring(hash + 1);
    Place document =
        name.isEmpty() ? from : byName.getOrDefault(absolute(from.base(), name), byName.get(name));
    JsonNode found = document == null ? null : within(document.root(), fragment);
    if (found == null && name.isEmpty()) {
      // Older drafts let a pointer start at the top of the file, whatever ids lie between.
      document = main;
      found = within(main.root(), fragment);
    }
    if (document == null || found == null) {
      throw new BadValueException(
          "it refers to %s, which is neither in it nor among its references in the registry"
              .formatted(Excerpts.quote(reference)));
    }
    return document.at(found);
  }

  private @Nullable JsonNode within(JsonNode root, String fragment) {
    if (!fragment.isEmpty() && !fragment.startsWith("/")) {
      return anchors.getOrDefault(root, Map.of()).get(fragment);
    }
    JsonNode found = root.at(decoded(fragment));
    return found.isMissingNode() ? null : found;
  }

  private Place add(String text, String name) throws BadValueException {
    JsonNode root;
    try {
      root = JSON.readTree(text);
    } catch (JsonProcessingException e) {
      root = MissingNode.getInstance();
    }
    if (!root.isObject() && !root.isBoolean()) {
      throw new BadValueException("it is not a valid JSON Schema");
    }
    var document = new Place(root, root, name);
    index(document);
    return enter(document);
  }

  /** Jackson has limited the depth. */
  private void index(Place outer) {
    JsonNode node = outer.node();
    String id = textOf(node.has("$id") ? node.path("$id") : node.path("id"));
    Place place = outer;
    if (!id.isEmpty() && !id.startsWith("#")) {
      place = new Place(node, node, absolute(outer.base(), id.replaceFirst("#$", "")));
      roots.put(node, place);
      byName.putIfAbsent(place.base(), place);
    }
    String anchor = id.startsWith("#") ? id.substring(1) : textOf(node.path("$anchor"));
    if (!anchor.isEmpty()) {
      anchors.computeIfAbsent(place.root(), unused -> new HashMap<>()).putIfAbsent(anchor, node);
    }
    for (JsonNode inner : node) {
      if (inner.isContainerNode()) {
        index(place.at(inner));
      }
    }
  }

  private static String textOf(JsonNode node) {
    return node.isTextual() ? node.asText() : "";
  }

  private static String absolute(String base, String name) {
    try {
      return base.length() > MAX_BASE_LENGTH
          ? name
          : new URI(base).resolve(new URI(name)).toString();
    } catch (URISyntaxException e) {
      return name;
    }
  }

  private static String decoded(String fragment) {
    try {
      return URLDecoder.decode(fragment.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      return fragment;
    }
  }
}
