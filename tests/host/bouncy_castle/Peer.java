// Bouncy Castle's Falcon, as the other party of an exchange through files in a folder.
//   java Peer.java sign DEGREE FOLDER   reads message; writes peer.{der,pem,p8,sig}
//   java Peer.java resign FOLDER        reads message and ours.p8; writes peer.sig
//   java Peer.java verify FOLDER SIG... reads message and ours.der; prints true or false for each

import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Security;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import org.bouncycastle.pqc.jcajce.provider.BouncyCastlePQCProvider;
import org.bouncycastle.pqc.jcajce.spec.FalconParameterSpec;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

public class Peer {
  public static void main(String[] args) throws Exception {
    Security.addProvider(new BouncyCastlePQCProvider());
    if (args[0].equals("sign")) {
      sign(args[1], Path.of(args[2]));
    } else if (args[0].equals("resign")) {
      Path folder = Path.of(args[1]);
      var key = new PKCS8EncodedKeySpec(Files.readAllBytes(folder.resolve("ours.p8")));
      signWith(KeyFactory.getInstance("Falcon", "BCPQC").generatePrivate(key), folder);
    } else {
      for (int i = 2; i < args.length; i++) {
        System.out.println(verify(Path.of(args[1]), args[i]));
      }
    }
  }

  static void sign(String degree, Path folder) throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("Falcon", "BCPQC");
    generator.initialize(FalconParameterSpec.fromName("falcon-" + degree));
    KeyPair pair = generator.generateKeyPair();
    Files.write(folder.resolve("peer.der"), pair.getPublic().getEncoded());
    try (Writer file = Files.newBufferedWriter(folder.resolve("peer.pem"));
        PemWriter pem = new PemWriter(file)) {
      pem.writeObject(new PemObject("PUBLIC KEY", pair.getPublic().getEncoded()));
    }
    Files.write(folder.resolve("peer.p8"), pair.getPrivate().getEncoded());
    signWith(pair.getPrivate(), folder);
  }

  static void signWith(PrivateKey key, Path folder) throws Exception {
    Signature signer = Signature.getInstance("Falcon", "BCPQC");
    signer.initSign(key);
    signer.update(Files.readAllBytes(folder.resolve("message")));
    Files.write(folder.resolve("peer.sig"), signer.sign());
  }

  static boolean verify(Path folder, String name) throws Exception {
    X509EncodedKeySpec key = new X509EncodedKeySpec(Files.readAllBytes(folder.resolve("ours.der")));
    Signature verifier = Signature.getInstance("Falcon", "BCPQC");
    verifier.initVerify(KeyFactory.getInstance("Falcon", "BCPQC").generatePublic(key));
    verifier.update(Files.readAllBytes(folder.resolve("message")));
    return verifier.verify(Files.readAllBytes(folder.resolve(name)));
  }
}
