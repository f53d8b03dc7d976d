"""Who may reach the server: hosts, origins, the token and signing in."""
