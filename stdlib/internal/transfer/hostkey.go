package transfer

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/link"
)

// hostTrust is what is known of a server's key.
type hostTrust struct {
	verify ssh.HostKeyCallback
	// source names where the knowledge is from.
	source string
	// keyTypes are those of the known keys. A fingerprint does not tell its key's.
	keyTypes []string
	// stranger is set if no key is known.
	stranger bool
}

const hostKeyRemedy = `write the fingerprint as "SHA256:…", or the key as "ssh-ed25519 AAAA…"`

var fingerprint = regexp.MustCompile(`^SHA256:[A-Za-z0-9+/]{43}$`)

func pinned(text string) (*hostTrust, error) {
	trust := &hostTrust{source: "host_key"}
	want := strings.TrimSuffix(strings.TrimSpace(text), "=")
	if !fingerprint.MatchString(want) {
		key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text))
		if err != nil {
			return nil, fmt.Errorf("host_key is neither a public key nor a fingerprint; %s", hostKeyRemedy)
		}
		want, trust.keyTypes = ssh.FingerprintSHA256(key), []string{key.Type()}
	}
	trust.verify = func(_ string, _ net.Addr, key ssh.PublicKey) error {
		if ssh.FingerprintSHA256(key) != want {
			return errors.New("another key")
		}
		return nil
	}
	return trust, nil
}

func (s *sftpServer) trust(address string) (*hostTrust, error) {
	if s.HostKey != nil {
		return pinned(*s.HostKey)
	}
	trust := &hostTrust{source: "~/.ssh/known_hosts"}
	var files []string
	if s.KnownHosts != nil {
		trust.source = string(*s.KnownHosts)
		files = []string{trust.source}
	} else if home, err := os.UserHomeDir(); err == nil {
		own := filepath.Join(home, ".ssh", "known_hosts")
		if _, err := os.Stat(own); err == nil {
			files = []string{own}
		}
	}
	var err error
	if trust.verify, err = knownhosts.New(files...); err != nil {
		return nil, fmt.Errorf("cannot read known_hosts: %w", err)
	}
	// The library tells which keys it knows only when it refuses one.
	nobody, err := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	if refusal, ok := errors.AsType[*knownhosts.KeyError](trust.verify(address, &net.TCPAddr{}, nobody)); ok {
		for _, known := range refusal.Want {
			trust.keyTypes = append(trust.keyTypes, known.Key.Type())
		}
	}
	trust.stranger = len(trust.keyTypes) == 0
	return trust, err
}

// keyTypeOf gives the type of the keys that sign by an algorithm.
func keyTypeOf(algorithm string) string {
	switch algorithm {
	case ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSASHA512:
		return ssh.KeyAlgoRSA
	case ssh.CertAlgoRSASHA256v01, ssh.CertAlgoRSASHA512v01:
		return ssh.CertAlgoRSAv01
	}
	return algorithm
}

// algorithms asks first for the keys that are known, and last for certificates.
func (t *hostTrust) algorithms() []string {
	rank := func(algorithm string) int {
		switch {
		case slices.Contains(t.keyTypes, keyTypeOf(algorithm)):
			return 0
		case algorithm == ssh.KeyAlgoED25519:
			return 1
		case strings.Contains(algorithm, "-cert-"):
			return 3
		}
		return 2
	}
	all := slices.Concat(ssh.SupportedAlgorithms().HostKeys, []string{ssh.KeyAlgoRSA})
	slices.SortStableFunc(all, func(a, b string) int { return rank(a) - rank(b) })
	return all
}

// connect logs in once the server has shown a known key. A server shows one key at a time,
// so after a stranger it is asked again for its others. No credential goes out until then.
func (t *hostTrust) connect(conversation *link.Link, address string, config ssh.ClientConfig) (*ssh.Client, error) {
	var refused []ssh.PublicKey
	for config.HostKeyAlgorithms = t.algorithms(); len(config.HostKeyAlgorithms) > 0; {
		conn, err := conversation.Dial("tcp", address)
		if err != nil {
			return nil, err
		}
		var offered ssh.PublicKey
		var refusal error
		config.HostKeyCallback = func(host string, remote net.Addr, key ssh.PublicKey) error {
			err := t.verify(host, remote, key)
			if err != nil {
				offered, refusal = key, err
			}
			return err
		}
		client, channels, requests, err := ssh.NewClientConn(conn, address, &config)
		if err == nil {
			return ssh.NewClient(client, channels, requests), nil
		}
		if refusal == nil {
			if _, noMore := errors.AsType[*ssh.AlgorithmNegotiationError](err); noMore && len(refused) > 0 {
				break
			}
			return nil, err
		}
		if _, revoked := errors.AsType[*knownhosts.RevokedError](refusal); revoked {
			return nil, plugin.Errorf(codeHostKey, "its host key %s is revoked in %s; tell the server's owner", describeKey(offered), t.source)
		}
		refused = append(refused, offered)
		left := slices.DeleteFunc(slices.Clone(config.HostKeyAlgorithms), func(a string) bool { return keyTypeOf(a) == offered.Type() })
		if t.stranger || len(left) == len(config.HostKeyAlgorithms) {
			break
		}
		config.HostKeyAlgorithms = left
	}
	return nil, t.distrust(refused)
}

func describeKey(key ssh.PublicKey) string {
	return ssh.FingerprintSHA256(key) + " (" + key.Type() + ")"
}

func (t *hostTrust) distrust(offered []ssh.PublicKey) error {
	if t.stranger {
		return plugin.Errorf(codeHostKey, `its host key %s is not in %s; have the server's owner confirm it, then write host_key = "%s"`,
			describeKey(offered[0]), t.source, ssh.FingerprintSHA256(offered[0]))
	}
	keys := make([]string, len(offered))
	for i, key := range offered {
		keys[i] = describeKey(key)
	}
	return plugin.Errorf(codeHostKey, "its host key is not the one in %s: it offers %s. Someone may be posing as the server; only if its owner confirms the new key, put that in %s",
		t.source, strings.Join(keys, " and "), t.source)
}
