package levee.proxy.headroom;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import levee.proxy.config.ConfigException;
import levee.proxy.config.Values;

/** The certificate authorities in a PEM file. */
record TrustedCertificates(List<Certificate> authorities) {
  private static final int MAX_FILE_BYTES = 4_000_000;

  static TrustedCertificates parse(String path) {
    Path file = Values.readableFile(path);
    try (InputStream input = Files.newInputStream(file)) {
      var pem = new ByteArrayInputStream(input.readNBytes(MAX_FILE_BYTES));
      List<Certificate> found =
          List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(pem));
      if (found.isEmpty()) {
        throw new CertificateException();
      }
      return new TrustedCertificates(found);
    } catch (IOException e) {
      throw new IllegalArgumentException("cannot read the file " + file, e);
    } catch (CertificateException e) {
      throw new IllegalArgumentException("it holds no PEM certificate", e);
    }
  }

  SSLSocketFactory socketFactory() {
    try {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate authority : authorities) {
        store.setCertificateEntry("ca" + store.size(), authority);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (IOException | GeneralSecurityException e) {
      throw new ConfigException("prometheus.ca_file: this JVM cannot use it: " + e.getMessage());
    }
  }
}
