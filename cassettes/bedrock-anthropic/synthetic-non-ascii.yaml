metadata:
  wireproof_format: 1
  origin: {kind: synthetic, source: wireproof mock, date: '2027-01-07'}
interactions:
- request:
    method: POST
    uri: https://provider.invalid/model/us.anthropic.claude-sonnet-4-5-20250929-v1:0/invoke-with-response-stream
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      accept: ['*/*']
      authorization: [Bearer SCRUBBED]
    body: "{\"max_tokens\":32,\"messages\":[{\"role\":\"user\",\"content\":[{\"type\":\"text\",\"text\":\"Repeat
      this exactly: blåbær, 你好, Привет, \U0001F30D\"}]}],\"anthropic_version\":\"bedrock-2023-05-31\"}"
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/vnd.amazon.eventstream]
      x-wireproof-mock: ['1']
    body:
      string: !!binary |
        AAACOAAAAEtYtRU9CzpldmVudC10eXBlBwAFY2h1bmsNOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0
        aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJieXRlcyI6ImV5SjBlWEJsSWpvaWJXVnpj
        MkZuWlY5emRHRnlkQ0lzSW0xbGMzTmhaMlVpT25zaWFXUWlPaUp0YzJkZk56TTVaRFF3WlRJM01H
        WTJNVFF4WXlJc0luUjVjR1VpT2lKdFpYTnpZV2RsSWl3aWNtOXNaU0k2SW1GemMybHpkR0Z1ZENJ
        c0ltMXZaR1ZzSWpvaWRYTXVZVzUwYUhKdmNHbGpMbU5zWVhWa1pTMXpiMjV1WlhRdE5DMDFMVEl3
        TWpVd09USTVMWFl4T2pBaUxDSmpiMjUwWlc1MElqcGJYU3dpYzNSdmNGOXlaV0Z6YjI0aU9tNTFi
        R3dzSW5OMGIzQmZjMlZ4ZFdWdVkyVWlPbTUxYkd3c0luVnpZV2RsSWpwN0ltbHVjSFYwWDNSdmEy
        VnVjeUk2TXpFd01Dd2lZMkZqYUdWZmNtVmhaRjlwYm5CMWRGOTBiMnRsYm5NaU9qQXNJbU5oWTJo
        bFgyTnlaV0YwYVc5dVgybHVjSFYwWDNSdmEyVnVjeUk2TUN3aWIzVjBjSFYwWDNSdmEyVnVjeUk2
        TVgxOWZRPT0iLCJwIjoiYWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4eXpBQkNERUZHSCJ99nSOfwAA
        AQAAAABLT3CU1As6ZXZlbnQtdHlwZQcABWNodW5rDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlv
        bi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiYnl0ZXMiOiJleUowZVhCbElqb2lZMjl1ZEdW
        dWRGOWliRzlqYTE5emRHRnlkQ0lzSW1sdVpHVjRJam93TENKamIyNTBaVzUwWDJKc2IyTnJJanA3
        SW5SNWNHVWlPaUowWlhoMElpd2lkR1Y0ZENJNklpSjlmUT09IiwicCI6ImFiY2RlZmdoaWprbG1u
        b3BxcnN0dXZ3eHl6QUJDREVGR0gifSyKn9YAAAEIAAAAS38A3xULOmV2ZW50LXR5cGUHAAVjaHVu
        aw06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7
        ImJ5dGVzIjoiZXlKMGVYQmxJam9pWTI5dWRHVnVkRjlpYkc5amExOWtaV3gwWVNJc0ltbHVaR1Y0
        SWpvd0xDSmtaV3gwWVNJNmV5SjBlWEJsSWpvaWRHVjRkRjlrWld4MFlTSXNJblJsZUhRaU9pSmli
        TU9sWXNPbWNpd2dJbjE5IiwicCI6ImFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6QUJDREVGR0gi
        fZ8vtZ0AAAEIAAAAS38A3xULOmV2ZW50LXR5cGUHAAVjaHVuaw06Y29udGVudC10eXBlBwAQYXBw
        bGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7ImJ5dGVzIjoiZXlKMGVYQmxJam9p
        WTI5dWRHVnVkRjlpYkc5amExOWtaV3gwWVNJc0ltbHVaR1Y0SWpvd0xDSmtaV3gwWVNJNmV5SjBl
        WEJsSWpvaWRHVjRkRjlrWld4MFlTSXNJblJsZUhRaU9pTGt2YURscGIwc0lDSjlmUT09IiwicCI6
        ImFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6QUJDREVGR0gifbo62PAAAAEUAAAAS9oQpZYLOmV2
        ZW50LXR5cGUHAAVjaHVuaw06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2Fn
        ZS10eXBlBwAFZXZlbnR7ImJ5dGVzIjoiZXlKMGVYQmxJam9pWTI5dWRHVnVkRjlpYkc5amExOWta
        V3gwWVNJc0ltbHVaR1Y0SWpvd0xDSmtaV3gwWVNJNmV5SjBlWEJsSWpvaWRHVjRkRjlrWld4MFlT
        SXNJblJsZUhRaU9pTFFuOUdBMExqUXN0QzEwWUlzSVBDZmpJMGlmWDA9IiwicCI6ImFiY2RlZmdo
        aWprbG1ub3BxcnN0dXZ3eHl6QUJDREVGR0giffieziYAAADEAAAAS5i5CWoLOmV2ZW50LXR5cGUH
        AAVjaHVuaw06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAF
        ZXZlbnR7ImJ5dGVzIjoiZXlKMGVYQmxJam9pWTI5dWRHVnVkRjlpYkc5amExOXpkRzl3SWl3aWFX
        NWtaWGdpT2pCOSIsInAiOiJhYmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5ekFCQ0RFRkdIIn38Mi/+
        AAABIAAAAEuOsbvQCzpldmVudC10eXBlBwAFY2h1bmsNOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0
        aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJieXRlcyI6ImV5SjBlWEJsSWpvaWJXVnpj
        MkZuWlY5a1pXeDBZU0lzSW1SbGJIUmhJanA3SW5OMGIzQmZjbVZoYzI5dUlqb2laVzVrWDNSMWNt
        NGlMQ0p6ZEc5d1gzTmxjWFZsYm1ObElqcHVkV3hzZlN3aWRYTmhaMlVpT25zaWIzVjBjSFYwWDNS
        dmEyVnVjeUk2TjMxOSIsInAiOiJhYmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5ekFCQ0RFRkdIIn1U
        /jXpAAAAsAAAAEuU609lCzpldmVudC10eXBlBwAFY2h1bmsNOmNvbnRlbnQtdHlwZQcAEGFwcGxp
        Y2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJieXRlcyI6ImV5SjBlWEJsSWpvaWJX
        VnpjMkZuWlY5emRHOXdJbjA9IiwicCI6ImFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6QUJDREVG
        R0gifUkx0vo=
    ending: complete
    started: 1799291180.917
    timeline:
    - [request, 0.004, 182]
    - [response, 0.011, 568]
    - [response, 0.011, 256]
    - [response, 0.013, 264]
    - [response, 0.013, 264]
    - [response, 0.013, 276]
    - [response, 0.013, 196]
    - [response, 0.013, 288]
    - [response, 0.013, 176]
version: 1
