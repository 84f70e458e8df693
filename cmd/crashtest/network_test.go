//go:build linux

package crashtest

import (
	"io"
	"net"
	"sync"
	"testing"
)

// network is one worker's way to the servers.
type network struct {
	t *testing.T
	// up is held for writing while nothing passes.
	up    sync.RWMutex
	isCut bool
	open  sync.Map // net.Conn → nothing
}

func newNetwork(t *testing.T) *network {
	n := &network{t: t}
	t.Cleanup(func() {
		n.mend()
		n.drop()
	})
	return n
}

// cut holds every byte back, as a pulled cable does: neither end is told.
func (n *network) cut() {
	n.up.Lock()
	n.isCut = true
}

func (n *network) mend() {
	if n.isCut {
		n.isCut = false
		n.up.Unlock()
	}
}

// drop closes every connection, as a firewall that restarts does.
func (n *network) drop() {
	for conn := range n.open.Range {
		_ = conn.(net.Conn).Close() // it may be closed already
	}
}

// reach returns an address that leads to a server.
func (n *network) reach(server string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		n.t.Fatal(err)
	}
	n.t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			if far, err := net.Dial("tcp", server); err != nil {
				_ = near.Close()
			} else {
				go n.pass(near, far)
				go n.pass(far, near)
			}
		}
	}()
	return listener.Addr().String()
}

func (n *network) pass(from, to net.Conn) {
	n.open.Store(from, nil)
	defer n.open.Delete(from)
	_, _ = io.Copy(to, gated{from, n}) // however it ends, the other side is closed
	_ = to.Close()
}

type gated struct {
	conn    net.Conn
	network *network
}

func (g gated) Read(p []byte) (int, error) {
	n, err := g.conn.Read(p)
	g.network.up.RLock()
	defer g.network.up.RUnlock()
	return n, err
}
