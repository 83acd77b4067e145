package levee.proxy.admin;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import levee.proxy.query.Digests;
import levee.proxy.query.RefusalHistory;
import levee.proxy.query.RunningQueries;
import levee.proxy.query.Tally;

/** Shows what is running, what costs most and why a query was refused, and cancels a query. */
public record QueryRoutes(RunningQueries running, Digests digests, RefusalHistory refusals) {
  public void addTo(AdminServer admin) {
    admin
        .route("GET", "/api/v1/queries", request -> AdminResponse.json(running.list()))
        .route("DELETE", "/api/v1/queries/{id}", this::cancel)
        .route("GET", "/api/v1/digests", this::listDigests)
        .route("GET", "/api/v1/verdicts/{id}", this::verdict);
  }

  private AdminResponse cancel(AdminRequest request)
      throws ExecutionException, InterruptedException {
    String id = request.pathParameter("id");
    return switch (running.cancel(id).get()) {
      case CANCELLED -> AdminResponse.json(Map.of("id", id, "cancelled", true));
      case NOT_FOUND -> AdminResponse.error(404, "no query has this id; it may have ended");
      case SENT_WHOLE ->
          AdminResponse.error(
              409, "the query was sent whole and cannot be stopped in Riak; it runs to its end");
      case REPLYING ->
          AdminResponse.error(409, "Riak is done with the query, and its reply has begun");
    };
  }

  private AdminResponse listDigests(AdminRequest request) {
    Digests.By by = choice(request, "by", Digests.By.FORM);
    Tally.Measure sort = choice(request, "sort", Tally.Measure.BYTES);
    int limit = request.parameter("limit", QueryRoutes::count).orElse(Integer.MAX_VALUE);
    return AdminResponse.json(digests.list(by, sort).stream().limit(limit).toList());
  }

  private static int count(String text) {
    if (!text.matches("[0-9]{1,9}")) {
      throw new IllegalArgumentException("write a whole number, such as 20");
    }
    return Integer.parseInt(text);
  }

  private static <E extends Enum<E>> E choice(AdminRequest request, String name, E usual) {
    E[] choices = usual.getDeclaringClass().getEnumConstants();
    List<String> names =
        Arrays.stream(choices).map(each -> each.name().toLowerCase(Locale.ROOT)).toList();
    int chosen = request.parameter(name, names::indexOf).orElse(List.of(choices).indexOf(usual));
    if (chosen < 0) {
      throw new AdminException(400, "bad " + name + ": write one of " + String.join(", ", names));
    }
    return choices[chosen];
  }

  private AdminResponse verdict(AdminRequest request) {
    return refusals
        .find(request.pathParameter("id").toLowerCase(Locale.ROOT))
        .map(AdminResponse::json)
        .orElseGet(
            () ->
                AdminResponse.error(
                    404, "no refusal has this id; it may be too old, or from another Levee"));
  }
}
