package levee.proxy.relay;

import levee.proxy.guard.GuardSettings;

/** The settings that can change while the server runs. */
public record RelaySettings(GuardSettings guard, ScanCaps scans) {}
