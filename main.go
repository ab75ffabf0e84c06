// Command terraform-provider-slotestimate sizes BigQuery reservations during terraform plan.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"runtime/debug"
	"time"

	framework "github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/provider"
)

// version is set by the linker.
var version = "dev"

// softMemoryLimit keeps the heap of a very large history from growing to twice what it holds.
const softMemoryLimit = 2700 << 20

func main() {
	attach := flag.Bool("debug", false, "wait for Terraform to attach, for use under a debugger")
	flag.Parse()

	// Terraform's libraries would write a trace of every attribute, which Terraform parses only to drop it.
	if os.Getenv("TF_LOG")+os.Getenv("TF_LOG_PROVIDER")+os.Getenv("TF_LOG_SDK") == "" {
		if err := os.Setenv("TF_LOG_SDK", "off"); err != nil {
			log.Fatal(err)
		}
	}

	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}

	newProvider := func() framework.Provider { return provider.New(version, time.Now) }
	options := providerserver.ServeOpts{Address: "terraform.local/local/slotestimate", Debug: *attach}
	if err := providerserver.Serve(context.Background(), newProvider, options); err != nil {
		log.Fatal(err)
	}
}
