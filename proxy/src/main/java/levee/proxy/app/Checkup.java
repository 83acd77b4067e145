package levee.proxy.app;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import levee.model.ledger.Headroom;
import levee.proxy.fleet.Fleet;
import levee.proxy.fleet.FleetSettings;
import levee.proxy.headroom.HeadroomPoller;
import levee.proxy.headroom.HeadroomReading;

/** All the checks, in the order in which an operator would fix what they find. */
public final class Checkup {
  private Checkup() {}

  /** Blocks, for a bounded time. The settings must be complete. */
  public static List<Finding> run(ServerSettings settings) throws InterruptedException {
    List<Finding> findings = new ArrayList<>();
    findings.add(Finding.ok("settings", "every key is known, and every value usable"));
    findings.add(
        settings
            .stateDir()
            .map(folder -> writable("state_dir", folder))
            .orElse(Finding.warn("state_dir", "not set, so a restart forgets what was learned")));
    findings.add(writable("spool.dir", settings.spoolDir()));
    try {
      if (settings.security().isPresent()) {
        var unused = settings.security().get().clientTls();
        findings.add(Finding.ok("security", "the certificate and its key load"));
      }
      findings.addAll(NodeChecks.run(settings));
    } catch (IOException e) {
      findings.add(Finding.fail("security", String.valueOf(e.getMessage())));
    }
    findings.addAll(headroom(settings));
    settings.fleet().map(Checkup::ledger).ifPresent(findings::add);
    return findings;
  }

  private static Finding ledger(FleetSettings fleet) {
    try {
      Fleet.probe(fleet);
      return Finding.ok("ledger", "Redis answers");
    } catch (IOException e) {
      return Finding.fail("ledger", String.valueOf(e.getMessage()));
    }
  }

  private static Finding writable(String key, Path folder) {
    Path existing =
        Stream.iterate(folder.toAbsolutePath(), path -> path != null, Path::getParent)
            .filter(Files::exists)
            .findFirst()
            .orElse(folder);
    return Files.isDirectory(existing) && Files.isWritable(existing)
        ? Finding.ok(key, folder + " can be written")
        : Finding.fail(key, existing + " is not a directory that this user can write to");
  }

  private static List<Finding> headroom(ServerSettings settings) throws InterruptedException {
    List<HeadroomReading> readings;
    try (var poller =
        new HeadroomPoller(settings.headroom(), settings.nodes(), System::nanoTime, (n, h) -> {})) {
      readings = poller.readOnce();
    }
    List<Finding> findings = new ArrayList<>();
    for (int node = 0; node < readings.size(); node++) {
      findings.add(judge("headroom of " + settings.nodes().get(node), readings.get(node)));
    }
    return findings;
  }

  private static Finding judge(String subject, HeadroomReading reading) {
    String found;
    if (reading.headroom() instanceof Headroom.Known sample) {
      Duration age = Duration.ofNanos(System.nanoTime() - sample.sampledAtNanos());
      found = "%d MB, scraped %d s ago".formatted(sample.bytes() / 1_000_000, age.toSeconds());
    } else if (reading.headroom() instanceof Headroom.Fixed budget) {
      found = "a fixed budget of %d MB".formatted(budget.bytes() / 1_000_000);
    } else {
      return Finding.fail(subject, reading.problem());
    }
    return reading.problem().isEmpty()
        ? Finding.ok(subject, found)
        : Finding.warn(subject, found + "; " + reading.problem());
  }
}
