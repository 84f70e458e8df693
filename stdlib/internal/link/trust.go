package link

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"pkgflow/compiler/spec"
)

// Trust is the property that every kind with TLS embeds.
type Trust struct {
	CAFile *spec.Path `name:"ca_file" doc:"A PEM file of the certificates to trust, in place of the system's."`
}

// TLSConfig verifies servers. With an empty host, the caller names each one.
func (t Trust) TLSConfig(host string) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12}
	if t.CAFile == nil {
		return config, nil
	}
	pem, err := os.ReadFile(string(*t.CAFile))
	if err != nil {
		return nil, fmt.Errorf("cannot read ca_file: %w", err)
	}
	if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("the ca_file %s holds no certificate; save it as PEM, which starts with -----BEGIN CERTIFICATE-----", *t.CAFile)
	}
	return config, nil
}
