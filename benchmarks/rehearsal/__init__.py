"""The paper's own command at its full size, with a loopback server in place of the downloads."""
