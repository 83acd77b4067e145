package levee.proxy.door;

import levee.proxy.plan.QuerySettings;

/** The settings that can change while the server runs. */
public record RelaySettings(QuerySettings queries, UnpricedCaps scans) {}
