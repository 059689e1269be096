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
    body: '{"max_tokens":2048,"messages":[{"role":"user","content":[{"type":"text","text":"What is the
      weather in Oslo? Use the tool."}]}],"tools":[{"name":"get_weather","description":"Reports the weather
      in a city.","input_schema":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}],"tool_choice":{"type":"auto"},"anthropic_version":"bedrock-2023-05-31"}'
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
        MkZuWlY5emRHRnlkQ0lzSW0xbGMzTmhaMlVpT25zaWFXUWlPaUp0YzJkZk1EbGhZMkZtWVROak4y
        SmlZekk0WWlJc0luUjVjR1VpT2lKdFpYTnpZV2RsSWl3aWNtOXNaU0k2SW1GemMybHpkR0Z1ZENJ
        c0ltMXZaR1ZzSWpvaWRYTXVZVzUwYUhKdmNHbGpMbU5zWVhWa1pTMXpiMjV1WlhRdE5DMDFMVEl3
        TWpVd09USTVMWFl4T2pBaUxDSmpiMjUwWlc1MElqcGJYU3dpYzNSdmNGOXlaV0Z6YjI0aU9tNTFi
        R3dzSW5OMGIzQmZjMlZ4ZFdWdVkyVWlPbTUxYkd3c0luVnpZV2RsSWpwN0ltbHVjSFYwWDNSdmEy
        VnVjeUk2TXpFd01Dd2lZMkZqYUdWZmNtVmhaRjlwYm5CMWRGOTBiMnRsYm5NaU9qQXNJbU5oWTJo
        bFgyTnlaV0YwYVc5dVgybHVjSFYwWDNSdmEyVnVjeUk2TUN3aWIzVjBjSFYwWDNSdmEyVnVjeUk2
        TVgxOWZRPT0iLCJwIjoiYWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4eXpBQkNERUZHSCJ9UaC5gAAA
        AUgAAABLJ/OHXAs6ZXZlbnQtdHlwZQcABWNodW5rDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlv
        bi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiYnl0ZXMiOiJleUowZVhCbElqb2lZMjl1ZEdW
        dWRGOWliRzlqYTE5emRHRnlkQ0lzSW1sdVpHVjRJam93TENKamIyNTBaVzUwWDJKc2IyTnJJanA3
        SW5SNWNHVWlPaUowYjI5c1gzVnpaU0lzSW1sa0lqb2lZMkZzYkY5aFlURmpORE01WWpNM09XVm1O
        R0V3SWl3aWJtRnRaU0k2SW1kbGRGOTNaV0YwYUdWeUlpd2lhVzV3ZFhRaU9udDlmWDA9IiwicCI6
        ImFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6QUJDREVGR0gifX+RR88AAAEQAAAASy+QA1YLOmV2
        ZW50LXR5cGUHAAVjaHVuaw06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2Fn
        ZS10eXBlBwAFZXZlbnR7ImJ5dGVzIjoiZXlKMGVYQmxJam9pWTI5dWRHVnVkRjlpYkc5amExOWta
        V3gwWVNJc0ltbHVaR1Y0SWpvd0xDSmtaV3gwWVNJNmV5SjBlWEJsSWpvaWFXNXdkWFJmYW5OdmJs
        OWtaV3gwWVNJc0luQmhjblJwWVd4ZmFuTnZiaUk2SWlKOWZRPT0iLCJwIjoiYWJjZGVmZ2hpamts
        bW5vcHFyc3R1dnd4eXpBQkNERUZHSCJ9anR2CgAAARwAAABL6mDuVws6ZXZlbnQtdHlwZQcABWNo
        dW5rDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVu
        dHsiYnl0ZXMiOiJleUowZVhCbElqb2lZMjl1ZEdWdWRGOWliRzlqYTE5a1pXeDBZU0lzSW1sdVpH
        VjRJam93TENKa1pXeDBZU0k2ZXlKMGVYQmxJam9pYVc1d2RYUmZhbk52Ymw5a1pXeDBZU0lzSW5C
        aGNuUnBZV3hmYW5OdmJpSTZJbnRjSW1OcGRIbGNJam9pZlgwPSIsInAiOiJhYmNkZWZnaGlqa2xt
        bm9wcXJzdHV2d3h5ekFCQ0RFRkdIIn1JOEfYAAABHAAAAEvqYO5XCzpldmVudC10eXBlBwAFY2h1
        bmsNOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50
        eyJieXRlcyI6ImV5SjBlWEJsSWpvaVkyOXVkR1Z1ZEY5aWJHOWphMTlrWld4MFlTSXNJbWx1WkdW
        NElqb3dMQ0prWld4MFlTSTZleUowZVhCbElqb2lhVzV3ZFhSZmFuTnZibDlrWld4MFlTSXNJbkJo
        Y25ScFlXeGZhbk52YmlJNklsd2lUM05zYjF3aWZTSjlmUT09IiwicCI6ImFiY2RlZmdoaWprbG1u
        b3BxcnN0dXZ3eHl6QUJDREVGR0gifX3SjAgAAADEAAAAS5i5CWoLOmV2ZW50LXR5cGUHAAVjaHVu
        aw06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7
        ImJ5dGVzIjoiZXlKMGVYQmxJam9pWTI5dWRHVnVkRjlpYkc5amExOXpkRzl3SWl3aWFXNWtaWGdp
        T2pCOSIsInAiOiJhYmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5ekFCQ0RFRkdIIn38Mi/+AAABIAAA
        AEuOsbvQCzpldmVudC10eXBlBwAFY2h1bmsNOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pz
        b24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJieXRlcyI6ImV5SjBlWEJsSWpvaWJXVnpjMkZuWlY5
        a1pXeDBZU0lzSW1SbGJIUmhJanA3SW5OMGIzQmZjbVZoYzI5dUlqb2lkRzl2YkY5MWMyVWlMQ0p6
        ZEc5d1gzTmxjWFZsYm1ObElqcHVkV3hzZlN3aWRYTmhaMlVpT25zaWIzVjBjSFYwWDNSdmEyVnVj
        eUk2TjMxOSIsInAiOiJhYmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5ekFCQ0RFRkdIIn0tOBA8AAAA
        sAAAAEuU609lCzpldmVudC10eXBlBwAFY2h1bmsNOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9u
        L2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJieXRlcyI6ImV5SjBlWEJsSWpvaWJXVnpjMkZu
        WlY5emRHOXdJbjA9IiwicCI6ImFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6QUJDREVGR0gifUkx
        0vo=
    ending: complete
    started: 1799291180.792
    timeline:
    - [request, 0.009, 372]
    - [response, 0.018, 568]
    - [response, 0.018, 328]
    - [response, 0.02, 272]
    - [response, 0.02, 284]
    - [response, 0.02, 284]
    - [response, 0.02, 196]
    - [response, 0.02, 288]
    - [response, 0.02, 176]
version: 1
