package levee.proxy.fuzz;

import levee.protocol.wire.MessageCode;

/** Takes a message code and a body. */
public final class ProtobufTarget {
  private ProtobufTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    if (input.length > 0 && input[0] != MessageCode.TTB) {
      Messages.read(input[0], input, 1);
    }
  }
}
