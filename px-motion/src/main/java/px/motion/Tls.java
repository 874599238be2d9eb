package px.motion;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SSLException;

/**
 * TLS 1.3 with no certificates to manage. Each process makes up a key, and nobody checks it:
 * instead the proofs of the cluster's secret cover the session's exported key (RFC 9266), which
 * differs on the two sides of a man in the middle.
 */
final class Tls {
  private static final int SEQUENCE = 0x30;
  private static final int BIT_STRING = 0x03;
  private static final int UTC_TIME = 0x17;
  private static final byte[] SERIAL_ONE = HexFormat.of().parseHex("020101");
  private static final byte[] ECDSA_SHA256 = HexFormat.of().parseHex("300a06082a8648ce3d040302");
  private static final byte[] NAME_PX = HexFormat.of().parseHex("300d310b300906035504030c027078");

  private Tls() {}

  /** Loaded on first use, so that a cluster on loopback does not pay for it. */
  private static final class Contexts {
    static final SslContext SERVER;
    static final SslContext CLIENT;

    static {
      try {
        KeyPair keys = KeyPairGenerator.getInstance("EC").generateKeyPair();
        SERVER = build(SslContextBuilder.forServer(keys.getPrivate(), selfSigned(keys)));
        CLIENT =
            build(
                SslContextBuilder.forClient()
                    .trustManager(InsecureTrustManagerFactory.INSTANCE)
                    .endpointIdentificationAlgorithm(null));
      } catch (GeneralSecurityException | SSLException e) {
        throw new IllegalStateException("could not set up TLS", e);
      }
    }
  }

  static SslContext server() {
    return Contexts.SERVER;
  }

  static SslHandler client(ByteBufAllocator allocator) {
    return Contexts.CLIENT.newHandler(allocator);
  }

  static boolean protects(Channel channel) {
    return channel.pipeline().get(SslHandler.class) != null;
  }

  /** Bytes that only the two ends of this very session share; none without TLS. */
  static byte[] binding(Channel channel) throws SSLException {
    SslHandler handler = channel.pipeline().get(SslHandler.class);
    return handler == null
        ? new byte[0]
        : ((ExtendedSSLSession) handler.engine().getSession())
            .exportKeyingMaterialData("EXPORTER-Channel-Binding", new byte[0], 32);
  }

  private static SslContext build(SslContextBuilder builder) throws SSLException {
    return builder.sslProvider(SslProvider.JDK).protocols("TLSv1.3").build();
  }

  /** The least that X.509 allows around a public key; the JDK has no public builder. */
  private static X509Certificate selfSigned(KeyPair keys) throws GeneralSecurityException {
    byte[] validity =
        der(
            SEQUENCE,
            der(UTC_TIME, "000101000000Z".getBytes(US_ASCII)),
            der(UTC_TIME, "491231235959Z".getBytes(US_ASCII)));
    byte[] key = keys.getPublic().getEncoded();
    byte[] body = der(SEQUENCE, SERIAL_ONE, ECDSA_SHA256, NAME_PX, validity, NAME_PX, key);
    Signature signer = Signature.getInstance("SHA256withECDSA");
    signer.initSign(keys.getPrivate());
    signer.update(body);
    byte[] whole = der(SEQUENCE, body, ECDSA_SHA256, der(BIT_STRING, new byte[1], signer.sign()));
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(whole));
  }

  private static byte[] der(int tag, byte[]... parts) {
    var content = new ByteArrayOutputStream();
    for (byte[] part : parts) {
      content.writeBytes(part);
    }
    var out = new ByteArrayOutputStream();
    out.write(tag);
    if (content.size() > 0xff) {
      out.write(0x82);
      out.write(content.size() >> 8);
    } else if (content.size() > 0x7f) {
      out.write(0x81);
    }
    out.write(content.size());
    out.writeBytes(content.toByteArray());
    return out.toByteArray();
  }
}
