package levee.proxy.app;

import java.net.InetAddress;
import java.time.InstantSource;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import levee.model.cost.CostLearners;
import levee.model.cost.ScanRate;
import levee.model.ledger.Admission;
import levee.proxy.cluster.Connector;
import levee.proxy.cluster.ServiceAccount;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.Dispatcher;
import levee.proxy.dispatch.PeakWatcher;
import levee.proxy.dispatch.Quarantine;
import levee.proxy.dispatch.RingWatcher;
import levee.proxy.execute.Forwarder;
import levee.proxy.execute.QueryExecutor;
import levee.proxy.execute.Spool;
import levee.proxy.execute.StallLog;
import levee.proxy.metrics.Metrics;
import levee.proxy.size.BusySeriesProber;
import levee.proxy.size.IndexedTables;
import levee.proxy.size.PresumedBounds;
import levee.proxy.size.ProbeRisk;
import levee.proxy.size.Prober;
import levee.proxy.size.QuerySizer;
import levee.proxy.size.ReplyFeedback;
import levee.proxy.size.StandingBounds;

/** Joins sizing, probing and dispatching to the parts of a server that they share with others. */
public record ExecutorWiring(
    ServerSettings settings,
    Admission admission,
    CostLearners learners,
    PeakWatcher peaks,
    IndexedTables tables,
    Connector connector,
    ServiceAccount account,
    Spool spool) {

  /** The log's writer must not be an event loop. */
  public QueryExecutor.Parts parts(
      Metrics metrics, Executor logWriter, LongSupplier clock, InstantSource wall) {
    LongSupplier heavyBytes = () -> admission.limits().small().maxBytes();
    var quarantine = new Quarantine(heavyBytes, settings.queries().quarantine(), clock);
    var dispatcher =
        new Dispatcher(
            admission, quarantine, peaks, new RingWatcher(admission, account, clock), clock);
    var rate = new ScanRate(settings.rows().scanRowsPerSecond());
    var standing = new StandingBounds(rate, clock);
    var sizer = new QuerySizer(settings.rows(), tables, learners, rate, standing, quarantine, wall);
    var prober = new Prober(sizer, rate, dispatcher, connector, operator(), clock, metrics);
    var busySeries =
        new BusySeriesProber(
            new BusySeriesProber.Parts(tables, sizer, prober, standing, rate, admission), clock);
    var risk = new ProbeRisk(tables, clock);
    var feedback =
        new ReplyFeedback(settings.rows(), tables, sizer, prober, wall, logWriter, metrics);
    return new QueryExecutor.Parts(
        sizer,
        prober,
        risk,
        new PresumedBounds(settings.rows(), tables, sizer, risk),
        busySeries,
        feedback,
        admission,
        dispatcher,
        new Forwarder(metrics),
        spool,
        account,
        new StallLog(logWriter));
  }

  /** Who asks when Levee itself, or its operator, does. */
  Caller operator() {
    return Caller.service(account, InetAddress.getLoopbackAddress());
  }
}
