package dev.berth.cli.nodes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Meets its one peer as PyTorch's {@code env://} start-up would, and prints what it is told. */
final class GangMember {
  private GangMember() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    InetAddress master = InetAddress.getByName(System.getenv("MASTER_ADDR"));
    int port = Integer.parseInt(System.getenv("MASTER_PORT"));
    String rank = System.getenv("RANK");
    try (Socket peer = rank.equals("0") ? accept(master, port) : connect(master, port)) {
      String greeting =
          "%s %s of %s at %s\n"
              .formatted(
                  System.getenv("BERTH_ROLE"),
                  rank,
                  System.getenv("WORLD_SIZE"),
                  System.getenv("BERTH_PEERS").split(",", -1)[Integer.parseInt(rank)]);
      peer.getOutputStream().write(greeting.getBytes(UTF_8));
      System.out.println(
          "heard "
              + new BufferedReader(new InputStreamReader(peer.getInputStream(), UTF_8)).readLine());
    }
  }

  private static Socket accept(InetAddress address, int port) throws IOException {
    try (ServerSocket server = new ServerSocket(port, 1, address)) {
      server.setSoTimeout(120_000);
      return server.accept();
    }
  }

  private static Socket connect(InetAddress address, int port)
      throws IOException, InterruptedException {
    for (int tries = 1; ; tries++) {
      try {
        return new Socket(address, port);
      } catch (ConnectException notYet) {
        if (tries == 2_000) {
          throw notYet;
        }
        Thread.sleep(50);
      }
    }
  }
}
