// Package temporal is the queues, on a Temporal server. Each piece of work is a workflow of its own
// with one activity, so no history grows with a loop, and all that Temporal is told of it is its id.
package temporal

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/grpc/codes"

	"pkgflow/runtime/internal/control"
)

// The names that Temporal's histories hold.
const (
	workflowName = "pkgflow work"
	activityName = "pkgflow run"
	idPrefix     = "pkgflow-"
)

// Server says where Temporal is, and how to log in.
type Server struct {
	Address, Namespace, APIKey string
	TLS                        *tls.Config
}

// Client is a control.Queues.
type Client struct {
	client  client.Client
	address string
}

// Dial connects to a server, and makes sure that it has the namespace.
func Dial(ctx context.Context, s Server, identity string, logger *slog.Logger) (*Client, error) {
	const patience = 10 * time.Second
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	options := client.Options{
		HostPort: s.Address, Namespace: s.Namespace, Identity: identity, Logger: log.NewStructuredLogger(logger),
		ConnectionOptions: client.ConnectionOptions{TLS: s.TLS, TLSDisabled: s.TLS == nil},
	}
	if s.APIKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(s.APIKey)
	}
	connected, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %s: %w; check the address and the TLS settings, and that the server is up", s.Address, err)
	}
	c := &Client{connected, s.Address}
	// Any login that may send work may ask this, which is not so of a namespace's description.
	_, err = connected.DescribeWorkflow(ctx, idPrefix+"none", "")
	if _, fine := errors.AsType[*serviceerror.NotFound](err); !fine && err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot use Temporal at %s: %w; check the namespace and the API key", s.Address, err)
	}
	return c, nil
}

// Close ends the connection.
func (c *Client) Close() { c.client.Close() }

// Send is control.Queues'.
func (c *Client) Send(ctx context.Context, id, queue string, priority int) error {
	_, err := c.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: idPrefix + id, TaskQueue: queue, Priority: temporal.Priority{PriorityKey: priority},
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE, WorkflowTaskTimeout: 5 * time.Second,
	}, workflowName, id)
	return c.explain(err)
}

// Wait is control.Queues'.
func (c *Client) Wait(ctx context.Context, id string) error {
	return c.explain(c.client.GetWorkflow(ctx, idPrefix+id, "").Get(ctx, nil))
}

// Started is control.Queues'.
func (c *Client) Started(ctx context.Context, id string) (bool, error) {
	described, err := c.client.DescribeWorkflow(ctx, idPrefix+id, "")
	if err != nil {
		return false, c.explain(err)
	}
	pending := described.RawResponse.GetPendingActivities()
	return len(pending) > 0 && pending[0].GetState() == enums.PENDING_ACTIVITY_STATE_STARTED, nil
}

// Drop is control.Queues'.
func (c *Client) Drop(id string) {
	ctx, stop := context.WithTimeout(context.Background(), 2*time.Second)
	defer stop()
	_ = c.client.TerminateWorkflow(ctx, idPrefix+id, "", "taken back") // a worker that gets it finds nothing to do
}

func (c *Client) explain(err error) error {
	if _, ended := errors.AsType[*temporal.WorkflowExecutionError](err); ended || err == nil {
		return errors.Unwrap(err)
	}
	if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
		return control.ErrUnsent
	}
	switch serviceerror.ToStatus(err).Code() {
	case codes.InvalidArgument, codes.NotFound, codes.PermissionDenied, codes.Unauthenticated, codes.FailedPrecondition, codes.Unimplemented:
		return fmt.Errorf("the server at %s says: %w", c.address, err)
	default:
		return fmt.Errorf("%w at %s: %v", control.ErrUnreachable, c.address, err)
	}
}
