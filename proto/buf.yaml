version: v2
lint:
  use: [STANDARD, COMMENT_SERVICE, COMMENT_RPC]
  # Google's AIPs name a service with no suffix, and have calls return the resource itself.
  except: [SERVICE_SUFFIX, RPC_RESPONSE_STANDARD_NAME, RPC_REQUEST_RESPONSE_UNIQUE]
breaking:
  use: [FILE]
