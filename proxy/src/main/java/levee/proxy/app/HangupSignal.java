package levee.proxy.app;

import java.lang.reflect.Proxy;
import org.slf4j.LoggerFactory;

/** SIGHUP. The JDK's only API for signals is one that javac will not link to, hence reflection. */
final class HangupSignal {
  private HangupSignal() {}

  /** Runs the action on a new thread for each signal. */
  static void onSignal(Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      Object handler =
          Proxy.newProxyInstance(
              HangupSignal.class.getClassLoader(),
              new Class<?>[] {handlerType},
              (proxy, method, arguments) -> {
                if (method.getDeclaringClass() == Object.class) {
                  return method.invoke(action, arguments);
                }
                action.run();
                return null;
              });
      signal
          .getMethod("handle", signal, handlerType)
          .invoke(null, signal.getConstructor(String.class).newInstance("HUP"), handler);
    } catch (ReflectiveOperationException e) {
      LoggerFactory.getLogger(HangupSignal.class).warn("this JVM cannot reload settings on SIGHUP");
    }
  }
}
