package levee.proxy.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import levee.model.cost.Price;
import levee.model.ledger.Admission;
import levee.model.ledger.AdmissionLimits;
import levee.model.ledger.Claim;
import levee.model.ledger.Headroom;
import levee.model.ledger.Priority;
import levee.proxy.config.HostPort;
import levee.proxy.config.NodeNumbers;
import levee.proxy.metrics.Metrics;
import org.junit.jupiter.api.Test;

class AdmissionMetricsTest {
  @Test
  void gaugesFollowTheLedgerAndLeaveOutWhatIsUnknown() {
    Admission admission = new Admission(2, AdmissionLimits.defaults(), () -> 0);
    Metrics metrics = new Metrics();
    var nodes = NodeNumbers.of(List.of(new HostPort("a", 1), new HostPort("b", 1)));
    AdmissionMetrics.register(metrics, admission, () -> nodes);
    admission.onHeadroom(0, new Headroom.Fixed(5000));
    admission.charge(new Claim(new Price(1000, 0, 0, 0), "client", Priority.NORMAL, 0.9, 0, 0), 0);
    assertThat(metrics.scrape())
        .contains(
            "levee_ledger_available_bytes{node=\"a:1\",} 4000.0",
            "levee_ledger_reserved_bytes{node=\"a:1\",} 1000.0",
            "levee_queries_running{node=\"a:1\",size=\"small\",} 1.0")
        .doesNotContain("levee_ledger_available_bytes{node=\"b:1\"");
  }
}
