"""The neutral form of a conversation: frozen values that know no provider."""
