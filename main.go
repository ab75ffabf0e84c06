// Command terraform-provider-slotestimate sizes BigQuery reservations during terraform plan.
package main

import (
	"flag"
	"log"
	"runtime"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/provider"
)

// version is set by the linker.
var version = "dev"

func main() {
	debuggable := flag.Bool("debug", false, "wait for Terraform to attach, for use under a debugger")
	flag.Parse()

	// The collector counts this, though it is never touched, which spares a short plan the many collections of a tiny heap.
	defer runtime.KeepAlive(make([]byte, 32<<20))

	var options []tf6server.ServeOpt
	if *debuggable {
		options = append(options, tf6server.WithManagedDebug())
	}
	server := func() tfprotov6.ProviderServer { return provider.New(version, time.Now) }
	if err := tf6server.Serve("terraform.local/local/slotestimate", server, options...); err != nil {
		log.Fatal(err)
	}
}
