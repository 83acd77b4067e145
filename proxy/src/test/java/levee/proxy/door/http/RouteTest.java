package levee.proxy.door.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import levee.proxy.door.UnpricedKind;
import levee.proxy.execute.Resend;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouteTest {
  @ParameterizedTest
  @CsvSource({
    "GET, /ts/v1/tables/t/list_keys/, LIST_KEYS, SAFE",
    "GET, /buckets/b/keys?keys=stream, LIST_KEYS, SAFE",
    "GET, /riak/b?props=false;%6beys=true, LIST_KEYS, SAFE",
    "GET, /types/t/buckets?buckets=true, LIST_BUCKETS, SAFE",
    "GET, /types/t/buckets/b/index/f_bin/1/2, INDEX, SAFE",
    "POST, //mapred?chunked=true, MAP_REDUCE, NEVER",
    "GET, '/buckets/b/keys/k/_,_,1', MAP_REDUCE, NEVER",
    "GET, '/riak/b/k/_,_,1', MAP_REDUCE, NEVER",
    "GET, /buckets/b/keys/k/preflist, , SAFE",
    "GET, /buckets/b/keys/a%2Fb, , SAFE",
    "PUT, /buckets/b/keys/k, , NEVER",
    "POST, /ts/v1/tables/t/keys, , SAFE",
    "DELETE, /ts/v1/tables/t/keys/a/1, , DELETE"
  })
  void scansAndWhatMayBeResentAreToldByTheUrl(
      String method, String url, UnpricedKind scan, Resend resend) {
    assertThat(Route.of(method, url))
        .extracting(Route::scan, Route::resend, Route::target)
        .containsExactly(scan, resend, url);
  }

  @Test
  void bytesBeyondAsciiReachTheNodeAsTheSameBytes() {
    assertThat(Route.of("GET", "/riak/b/" + new String("é".getBytes(UTF_8), ISO_8859_1)).target())
        .isEqualTo("/riak/b/%C3%A9");
  }
}
