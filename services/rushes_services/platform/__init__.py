"""What every service stands on: settings, logs, metrics, authentication and outages. It knows no stage."""
