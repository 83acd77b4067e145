package levee.proxy.door.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import levee.proxy.door.UnpricedKind;
import levee.proxy.execute.Resend;
import org.jspecify.annotations.Nullable;

/**
 * What a request asks for, going by its method and its URL. Where Riak's router might read a URL in
 * two ways, this takes the one that is guarded.
 *
 * @param target the path and the query string, as a node is to get them
 * @param scan set if it walks keys or objects
 * @param table set if it is a request for a time-series table's rows or keys
 */
record Route(
    String target, Kind kind, Resend resend, @Nullable UnpricedKind scan, @Nullable String table) {
  enum Kind {
    STATEMENT,
    TS_WRITE,
    /** Its reply is a list of URLs. */
    TS_KEYS,
    OTHER
  }

  private static final List<String> QUERY = List.of("ts", "v1", "query");

  /** The first segments of 3.0's AAE folds. Some erase or resend objects, though they are GETs. */
  private static final Set<String> AAE_FOLDS =
      Set.of(
          "cachedtrees",
          "rangetrees",
          "rangerepl",
          "rangerepair",
          "siblings",
          "objectsizes",
          "objectstats",
          "tombs",
          "reap",
          "erase",
          "aaebucketlist");

  /** 3.0's replication queues, from which a GET takes an object. */
  private static final String QUEUE = "queuename";

  private static final Pattern AUTHORITY = Pattern.compile("(?i)^https?://[^/?#]*");
  private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");
  private static final Pattern NOT_ASCII = Pattern.compile("[\\x80-\\xff]");
  private static final Pattern USABLE = Pattern.compile("/[\\x21-\\x7e]*");
  private static final Pattern LISTING =
      Pattern.compile("(?:^|[&;])(keys|buckets)=(?:true|stream)");

  /**
   * @param uri a character for each byte
   * @throws HttpError if it is no path
   */
  static Route of(String method, String uri) {
    String target =
        NOT_ASCII
            .matcher(AUTHORITY.matcher(uri).replaceFirst(""))
            .replaceAll(
                found ->
                    "%"
                        + HexFormat.of()
                            .withUpperCase()
                            .toHexDigits((byte) found.group().charAt(0)));
    if (!USABLE.matcher(target).matches()) {
      throw HttpError.badRequest("the URL is not a path, or holds a control character");
    }
    String[] parts = target.split("[?#]", 2);
    String verb = method.toUpperCase(Locale.ROOT);
    if (verb.equals("POST") && segments(decode(parts[0])).equals(QUERY)) {
      return new Route("/" + String.join("/", QUERY), Kind.STATEMENT, Resend.NEVER, null, null);
    }
    List<String> path = segments(parts[0]).stream().map(Route::decode).toList();
    boolean reads = verb.equals("GET") || verb.equals("HEAD");
    if (path.size() >= 5 && path.get(0).equals("ts") && path.get(2).equals("tables")) {
      String table = decode(path.get(3));
      if (path.get(4).equals("list_keys")) {
        return new Route(target, Kind.TS_KEYS, Resend.SAFE, UnpricedKind.LIST_KEYS, table);
      }
      return new Route(
          target,
          reads ? Kind.OTHER : Kind.TS_WRITE,
          verb.equals("DELETE") ? Resend.DELETE : Resend.SAFE,
          null,
          table);
    }
    UnpricedKind scan = scan(path, parts.length == 1 ? "" : decode(parts[1]));
    boolean mayChange =
        scan == UnpricedKind.MAP_REDUCE || scan == UnpricedKind.FOLD || path.indexOf(QUEUE) == 0;
    boolean safe = (reads || verb.equals("DELETE")) && !mayChange;
    return new Route(target, Kind.OTHER, safe ? Resend.SAFE : Resend.NEVER, scan, null);
  }

  boolean isPut() {
    return kind == Kind.TS_WRITE && resend != Resend.DELETE;
  }

  /** A link walk, which is any path that goes on past an object's key, runs as MapReduce. */
  private static @Nullable UnpricedKind scan(List<String> whole, String query) {
    List<String> path =
        whole.size() > 2 && whole.get(0).equals("types") ? whole.subList(2, whole.size()) : whole;
    if (path.isEmpty()) {
      return null;
    } else if (AAE_FOLDS.contains(whole.get(0))) {
      return UnpricedKind.FOLD;
    } else if (path.get(0).equals("mapred")) {
      return UnpricedKind.MAP_REDUCE;
    } else if (path.get(0).equals("riak") && path.size() > 3) {
      return UnpricedKind.MAP_REDUCE;
    } else if (path.get(0).equals("buckets") && path.size() > 3) {
      if (path.get(2).equals("index")) {
        return UnpricedKind.INDEX;
      }
      boolean walks = path.size() > 4 && !path.subList(4, path.size()).equals(List.of("preflist"));
      return walks ? UnpricedKind.MAP_REDUCE : null;
    }
    String listed = path.size() == 1 ? "buckets" : "keys";
    if (LISTING.matcher(query).results().noneMatch(found -> found.group(1).equals(listed))) {
      return null;
    }
    return path.size() == 1 ? UnpricedKind.LIST_BUCKETS : UnpricedKind.LIST_KEYS;
  }

  private static List<String> segments(String path) {
    return Stream.of(path.split("/", 0)).filter(segment -> !segment.isEmpty()).toList();
  }

  /** As in Riak, a plus is a space, and a percent sign that starts no escape stands for itself. */
  private static String decode(String text) {
    String bytes =
        ESCAPE
            .matcher(new String(text.replace('+', ' ').getBytes(UTF_8), ISO_8859_1))
            .replaceAll(
                found ->
                    Matcher.quoteReplacement(
                        Character.toString(HexFormat.fromHexDigits(found.group(1)))));
    return new String(bytes.getBytes(ISO_8859_1), UTF_8);
  }
}
