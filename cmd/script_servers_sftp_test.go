package cmd_test

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"strings"
	"sync"

	"github.com/pkg/sftp"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/crypto/ssh"
)

// lockedKey is made once, since locking is slow by design.
var lockedKey = sync.OnceValues(func() (*pem.Block, error) { return ssh.MarshalPrivateKeyWithPassphrase(userKey, "", []byte("sesame")) })

var userKey = ed25519.NewKeyFromSeed([]byte(rand.Text() + rand.Text())[:ed25519.SeedSize])

// serveSFTP serves the folder `remote`. It has two host keys, $ED25519_KEY and $ECDSA_KEY, whose
// fingerprints are $ED25519_PRINT and $ECDSA_PRINT. The user's key is in `id`, and in `id.locked`
// under the passphrase sesame. It makes the file `password-seen` when it is sent a password.
func serveSFTP(ts *testscript.TestScript, listener net.Listener, _ []string) {
	root, seen := ts.MkAbs("remote"), ts.MkAbs("password-seen")
	ts.Check(os.MkdirAll(root, 0o777))
	user := writeUserKeys(ts)
	config := &ssh.ServerConfig{
		PasswordCallback: func(c ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
			_ = os.WriteFile(seen, nil, 0o666)
			return admit(c.User() == serverUser && string(password) == serverPassword)
		},
		PublicKeyCallback: func(c ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			return admit(c.User() == serverUser && bytes.Equal(key.Marshal(), user.Marshal()))
		},
	}
	_, edKey, err := ed25519.GenerateKey(nil)
	ts.Check(err)
	ecKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	ts.Check(err)
	for name, key := range map[string]crypto.Signer{"ED25519": edKey, "ECDSA": ecKey} {
		signer, err := ssh.NewSignerFromSigner(key)
		ts.Check(err)
		config.AddHostKey(signer)
		ts.Setenv(name+"_KEY", strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey()))))
		ts.Setenv(name+"_PRINT", ssh.FingerprintSHA256(signer.PublicKey()))
	}
	go acceptEach(listener, func(conn net.Conn) { serveSSH(conn, config, root) })
}

func writeUserKeys(ts *testscript.TestScript) ssh.PublicKey {
	plain, err := ssh.MarshalPrivateKey(userKey, "")
	ts.Check(err)
	locked, err := lockedKey()
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs("id"), pem.EncodeToMemory(plain), 0o600))
	ts.Check(os.WriteFile(ts.MkAbs("id.locked"), pem.EncodeToMemory(locked), 0o600))
	public, err := ssh.NewPublicKey(userKey.Public())
	ts.Check(err)
	return public
}

func admit(known bool) (*ssh.Permissions, error) {
	if !known {
		return nil, errors.New("unknown user")
	}
	return &ssh.Permissions{}, nil
}

func serveSSH(conn net.Conn, config *ssh.ServerConfig, root string) {
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for asked := range channels {
		channel, requests, err := asked.Accept()
		if err != nil {
			return
		}
		go func() {
			for request := range requests {
				_ = request.Reply(request.Type == "subsystem", nil)
			}
		}()
		if server, err := sftp.NewServer(channel, sftp.WithServerWorkingDirectory(root)); err == nil {
			_ = server.Serve()
		}
		_ = channel.Close()
	}
}

// expand FROM TO copies a file with the script's variables filled in.
var _ = command("expand", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: expand FROM TO")
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o666))
})
