package levee.testbed.e2e;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;

class StockClientsIT {
  @Nested
  @ExtendWith(Deployment.Shared.class)
  class BeforeTheChosenNode extends StockClientsChecks {}

  @Nested
  @ExtendWith(Deployment.Riak3.class)
  @DisabledIfSystemProperty(named = "levee.node", matches = ".+")
  @DisabledIfSystemProperty(named = "levee.riak", matches = "3.*")
  class BeforeRiak3 extends StockClientsChecks {}
}
