package cli

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"

	"pkgflow/runtime/run"
)

// temporalFlags take the variables that Temporal's own command does, but for the address: a run
// uses workers only when it is told to.
type temporalFlags struct {
	Temporal           *string `placeholder:"HOST:PORT" help:"The Temporal server that has the queues. TEMPORAL_API_KEY gives its key, if it needs one."`
	TemporalNamespace  string  `placeholder:"NAME" help:"Its namespace, in place of TEMPORAL_NAMESPACE or default."`
	TemporalTLS        bool    `name:"temporal-tls" help:"Connect with TLS. A key or any of the flags below does so too."`
	TemporalCA         string  `name:"temporal-ca" placeholder:"FILE" help:"Trust the certificates in this PEM file, in place of the system's."`
	TemporalCert       string  `placeholder:"FILE" help:"Log in with the certificate in this PEM file."`
	TemporalKey        string  `placeholder:"FILE" help:"The PEM file of that certificate's key."`
	TemporalServerName string  `placeholder:"NAME" help:"The name that the server's certificate has, if not its host."`
}

// server returns nil without --temporal.
func (f temporalFlags) server() (*run.Temporal, error) {
	if f.Temporal == nil {
		if f != (temporalFlags{}) {
			return nil, errors.New("the --temporal-… flags go with --temporal HOST:PORT")
		}
		return nil, nil
	}
	if _, port, err := net.SplitHostPort(*f.Temporal); err != nil || port == "" {
		return nil, errors.New("--temporal takes HOST:PORT, as in localhost:7233")
	}
	s := &run.Temporal{Address: *f.Temporal, Namespace: cmp.Or(f.TemporalNamespace, os.Getenv("TEMPORAL_NAMESPACE")), APIKey: os.Getenv("TEMPORAL_API_KEY")}
	if !f.TemporalTLS && s.APIKey+f.TemporalCA+f.TemporalCert+f.TemporalKey+f.TemporalServerName == "" {
		return s, nil
	}
	s.TLS = &tls.Config{ServerName: f.TemporalServerName}
	if f.TemporalCA != "" {
		text, err := os.ReadFile(f.TemporalCA)
		if s.TLS.RootCAs = x509.NewCertPool(); err != nil || !s.TLS.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("--temporal-ca: %w; give a PEM file of certificates", cmp.Or(err, fmt.Errorf("%s has no certificate", f.TemporalCA)))
		}
	}
	if f.TemporalCert != "" || f.TemporalKey != "" {
		pair, err := tls.LoadX509KeyPair(f.TemporalCert, cmp.Or(f.TemporalKey, f.TemporalCert))
		if err != nil {
			return nil, fmt.Errorf("--temporal-cert and --temporal-key: %w; give PEM files that belong together", err)
		}
		s.TLS.Certificates = []tls.Certificate{pair}
	}
	return s, nil
}

// words gives the flags again, for a command that is run from any folder.
func (f temporalFlags) words() (words []string) {
	if f.Temporal == nil {
		return nil
	}
	if words = []string{"--temporal", *f.Temporal}; f.TemporalTLS {
		words = append(words, "--temporal-tls")
	}
	for _, flag := range [][2]string{{"namespace", f.TemporalNamespace}, {"server-name", f.TemporalServerName}} {
		if flag[1] != "" {
			words = append(words, "--temporal-"+flag[0], flag[1])
		}
	}
	for _, flag := range [][2]string{{"ca", f.TemporalCA}, {"cert", f.TemporalCert}, {"key", f.TemporalKey}} {
		if flag[1] != "" {
			words = append(words, "--temporal-"+flag[0], absolute(flag[1]))
		}
	}
	return words
}
