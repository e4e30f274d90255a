"""The built-in plugins. They use only `scoredesk.sdk`, as anyone else's would."""
