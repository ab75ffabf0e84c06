-- The administration project's options that bear on scheduling and billing.
WITH chosen_options AS (
  SELECT option_name, option_value, '' AS option_set_level
  FROM {{.View "PROJECT_OPTIONS"}}
  WHERE ENDS_WITH(option_name, '{{.FluidOption}}')
  UNION ALL
  SELECT option_name, option_value, option_set_level
  FROM {{.View "EFFECTIVE_PROJECT_OPTIONS"}}
  WHERE ENDS_WITH(option_name, '{{.FairnessOption}}') OR ENDS_WITH(option_name, '{{.NoOnDemandOption}}')
)
SELECT FORMAT('%d,%s', @last_day, TO_JSON_STRING(STRUCT(option_name, option_value, option_set_level))) AS line
FROM chosen_options
