// Command terraform-provider-slotestimate sizes BigQuery reservations during terraform plan.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"time"

	framework "github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/provider"
)

// version is set by the linker.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "wait for Terraform to attach, for use under a debugger")
	flag.Parse()

	// Terraform's libraries would write a trace of every attribute, which Terraform parses only to drop it.
	if os.Getenv("TF_LOG")+os.Getenv("TF_LOG_PROVIDER")+os.Getenv("TF_LOG_SDK") == "" {
		if err := os.Setenv("TF_LOG_SDK", "off"); err != nil {
			log.Fatal(err)
		}
	}

	newProvider := func() framework.Provider { return provider.New(version, time.Now) }
	options := providerserver.ServeOpts{Address: "terraform.local/local/slotestimate", Debug: *debug}
	if err := providerserver.Serve(context.Background(), newProvider, options); err != nil {
		log.Fatal(err)
	}
}
