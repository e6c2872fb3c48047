# Three processes that start together or not at all: berth apply examples/gang.yaml --wait
# Each worker sends the leader a message; `berth logs gather` shows them. It needs python3.
name: gather
gang: {timeout: 5m, style: hard}
timeLimit: 2m
resources: {cpu: 250m}
roles:
  - name: leader
    instances: 1
    command:
      - python3
      - -c
      - |
        import os, socket
        address = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
        with socket.create_server(address) as server:
            for _ in range(int(os.environ["WORLD_SIZE"]) - 1):
                print(server.accept()[0].makefile().read())
  - name: worker
    instances: 2
    command:
      - python3
      - -c
      - |
        import os, socket, time
        address = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
        while True:
            try:
                with socket.create_connection(address) as leader:
                    leader.sendall(f"hello from rank {os.environ['RANK']}".encode())
                break
            except ConnectionRefusedError:
                time.sleep(0.1)
