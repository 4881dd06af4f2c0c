"""What every service stands on: settings, the topology, the runner, the gRPC server and metrics."""
