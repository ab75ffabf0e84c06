package provider

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// server is the framework's, except that a data source's state goes around it. The
// framework would copy, convert and compare every value of hourly, and change none.
// Embedding hides the optional parts of the protocol, such as actions, which the provider does not have.
type server struct{ tfprotov6.ProviderServer }

// New returns the provider. It reads the clock once per plan.
func New(version string, now func() time.Time) tfprotov6.ProviderServer {
	return server{providerserver.NewProtocol6(&slotProvider{version, now})()}
}

type stateKey struct{}

// setState answers the read that a context belongs to.
func setState(ctx context.Context, state tftypes.Value) (err error) {
	encoded, found := ctx.Value(stateKey{}).(*tfprotov6.DynamicValue)
	if !found {
		return errors.New("the read did not come through the provider's server. This is a bug in the provider: please report it")
	}
	*encoded, err = tfprotov6.NewDynamicValue(state.Type(), state)
	return err
}

func (s server) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	var state tfprotov6.DynamicValue
	resp, err := s.ProviderServer.ReadDataSource(context.WithValue(ctx, stateKey{}, &state), req)
	if err == nil && state.MsgPack != nil {
		resp.State = &state
	}
	return resp, err
}
