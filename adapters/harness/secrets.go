package harness

// SecretNames match the names of the files that an agent's tools may not read. A * stands for any characters.
func SecretNames() []string {
	return []string{
		"*.env", "*.env.*", "*.envrc",
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key", "*.p12", "*.pfx", "*.jks",
		"credentials.json", "client_secret*.json", ".netrc", ".pgpass", ".pypirc", ".git-credentials", "*.tfstate",
	}
}
