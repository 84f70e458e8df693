package temporal

import (
	"context"
	"fmt"
	"math"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

const (
	// silence is how long a worker may go unheard before its work is given to another.
	silence   = 15 * time.Second
	heartbeat = 3 * time.Second
	// forever stands in where Temporal insists on a limit; a step has its own `timeout`.
	forever = 10 * 365 * 24 * time.Hour
)

func work(ctx workflow.Context, id string) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: forever, HeartbeatTimeout: silence, DisableEagerExecution: true, // which would pass waiting work of a higher priority
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: 500 * time.Millisecond, MaximumInterval: 5 * time.Second},
	})
	return workflow.ExecuteActivity(ctx, activityName, id).Get(ctx, nil)
}

// Serve takes work from a queue until ctx ends, and then finishes what it has taken. Do is given
// the work's id and an epoch that rises with each taker; if it fails, the work is handed out again.
func (c *Client) Serve(ctx context.Context, queue string, slots int, ready func(), do func(id string, epoch int) error) error {
	// A workflow that is kept for one worker would wait for it when it has died.
	worker.SetStickyWorkflowCacheSize(0)
	fatal := make(chan error, 1)
	w := worker.New(c.client, queue, worker.Options{
		MaxConcurrentActivityExecutionSize: slots, MaxConcurrentActivityTaskPollers: min(slots, 4), DisableEagerActivities: true,
		MaxHeartbeatThrottleInterval: heartbeat, WorkerStopTimeout: math.MaxInt64, OnFatalError: func(err error) { fatal <- err },
	})
	w.RegisterWorkflowWithOptions(work, workflow.RegisterOptions{Name: workflowName})
	w.RegisterActivityWithOptions(func(ctx context.Context, id string) error {
		// The work goes on when ctx ends, as it does while Temporal is down: the state store fences it.
		done := make(chan error, 1)
		go func() { done <- do(id, int(activity.GetInfo(ctx).Attempt)) }()
		for beats := time.Tick(heartbeat); ; {
			select {
			case err := <-done:
				return err
			case <-beats:
				activity.RecordHeartbeat(ctx)
			}
		}
	}, activity.RegisterOptions{Name: activityName})
	err := w.Start()
	if err == nil {
		ready()
		select {
		case <-ctx.Done():
		case err = <-fatal:
		}
		w.Stop()
	}
	if err != nil {
		return fmt.Errorf("cannot serve the queue %s at %s: %w", queue, c.address, err)
	}
	return nil
}
