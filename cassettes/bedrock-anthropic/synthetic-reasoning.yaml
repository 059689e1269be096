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
    body: '{"max_tokens":2048,"thinking":{"type":"enabled","budget_tokens":1024},"messages":[{"role":"user","content":[{"type":"text","text":"What
      is 17 times 3?"}]}],"anthropic_version":"bedrock-2023-05-31"}'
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
        MkZuWlY5emRHRnlkQ0lzSW0xbGMzTmhaMlVpT25zaWFXUWlPaUp0YzJkZk5HRXlOVEF5WTJFd05E
        QTVOV05rWlNJc0luUjVjR1VpT2lKdFpYTnpZV2RsSWl3aWNtOXNaU0k2SW1GemMybHpkR0Z1ZENJ
        c0ltMXZaR1ZzSWpvaWRYTXVZVzUwYUhKdmNHbGpMbU5zWVhWa1pTMXpiMjV1WlhRdE5DMDFMVEl3
        TWpVd09USTVMWFl4T2pBaUxDSmpiMjUwWlc1MElqcGJYU3dpYzNSdmNGOXlaV0Z6YjI0aU9tNTFi
        R3dzSW5OMGIzQmZjMlZ4ZFdWdVkyVWlPbTUxYkd3c0luVnpZV2RsSWpwN0ltbHVjSFYwWDNSdmEy
        VnVjeUk2TXpFd01Dd2lZMkZqYUdWZmNtVmhaRjlwYm5CMWRGOTBiMnRsYm5NaU9qQXNJbU5oWTJo
        bFgyTnlaV0YwYVc5dVgybHVjSFYwWDNSdmEyVnVjeUk2TUN3aWIzVjBjSFYwWDNSdmEyVnVjeUk2
        TVgxOWZRPT0iLCJwIjoiYWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4eXpBQkNERUZHSCJ90FUyCwAA
        ARwAAABL6mDuVws6ZXZlbnQtdHlwZQcABWNodW5rDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlv
        bi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiYnl0ZXMiOiJleUowZVhCbElqb2lZMjl1ZEdW
        dWRGOWliRzlqYTE5emRHRnlkQ0lzSW1sdVpHVjRJam93TENKamIyNTBaVzUwWDJKc2IyTnJJanA3
        SW5SNWNHVWlPaUowYUdsdWEybHVaeUlzSW5Sb2FXNXJhVzVuSWpvaUlpd2ljMmxuYm1GMGRYSmxJ
        am9pSW4xOSIsInAiOiJhYmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5ekFCQ0RFRkdIIn1p0lfEAAAB
        GAAAAEsf4EiXCzpldmVudC10eXBlBwAFY2h1bmsNOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9u
        L2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJieXRlcyI6ImV5SjBlWEJsSWpvaVkyOXVkR1Z1
        ZEY5aWJHOWphMTlrWld4MFlTSXNJbWx1WkdWNElqb3dMQ0prWld4MFlTSTZleUowZVhCbElqb2lk
        R2hwYm10cGJtZGZaR1ZzZEdFaUxDSjBhR2x1YTJsdVp5STZJbFJvY21WbElIUmxibk1nWVc1a0lu
        MTkiLCJwIjoiYWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4eXpBQkNERUZHSCJ97T+2cwAAARgAAABL
        H+BIlws6ZXZlbnQtdHlwZQcABWNodW5rDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29u
        DTptZXNzYWdlLXR5cGUHAAVldmVudHsiYnl0ZXMiOiJleUowZVhCbElqb2lZMjl1ZEdWdWRGOWli
        RzlqYTE5a1pXeDBZU0lzSW1sdVpHVjRJam93TENKa1pXeDBZU0k2ZXlKMGVYQmxJam9pZEdocGJt
        dHBibWRmWkdWc2RHRWlMQ0owYUdsdWEybHVaeUk2SWlCMGFISmxaU0J6WlhabGJuTXVJbjE5Iiwi
        cCI6ImFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6QUJDREVGR0gifdkcv20AAAFYAAAAS0cTEN4L
        OmV2ZW50LXR5cGUHAAVjaHVuaw06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVz
        c2FnZS10eXBlBwAFZXZlbnR7ImJ5dGVzIjoiZXlKMGVYQmxJam9pWTI5dWRHVnVkRjlpYkc5amEx
        OWtaV3gwWVNJc0ltbHVaR1Y0SWpvd0xDSmtaV3gwWVNJNmV5SjBlWEJsSWpvaWMybG5ibUYwZFhK
        bFgyUmxiSFJoSWl3aWMybG5ibUYwZFhKbElqb2lLeXN2TDJaak5GTm5jR0ZMVnpWMGNYRTJlWFZ0
        VkZwU2RVcHZaR05TV0c4M1owVnJSbTVKTVhKR1RGWXJiM2t5Y0VSWWRsQkxTVWRhVVQwOUluMTki
        LCJwIjoiYWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4eXpBQkNERUZHSCJ9BG/5DgAAAMQAAABLmLkJ
        ags6ZXZlbnQtdHlwZQcABWNodW5rDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTpt
        ZXNzYWdlLXR5cGUHAAVldmVudHsiYnl0ZXMiOiJleUowZVhCbElqb2lZMjl1ZEdWdWRGOWliRzlq
        YTE5emRHOXdJaXdpYVc1a1pYZ2lPakI5IiwicCI6ImFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6
        QUJDREVGR0giffwyL/4AAAEAAAAAS09wlNQLOmV2ZW50LXR5cGUHAAVjaHVuaw06Y29udGVudC10
        eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7ImJ5dGVzIjoiZXlK
        MGVYQmxJam9pWTI5dWRHVnVkRjlpYkc5amExOXpkR0Z5ZENJc0ltbHVaR1Y0SWpveExDSmpiMjUw
        Wlc1MFgySnNiMk5ySWpwN0luUjVjR1VpT2lKMFpYaDBJaXdpZEdWNGRDSTZJaUo5ZlE9PSIsInAi
        OiJhYmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5ekFCQ0RFRkdIIn1uRNo9AAABAAAAAEtPcJTUCzpl
        dmVudC10eXBlBwAFY2h1bmsNOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3Nh
        Z2UtdHlwZQcABWV2ZW50eyJieXRlcyI6ImV5SjBlWEJsSWpvaVkyOXVkR1Z1ZEY5aWJHOWphMTlr
        Wld4MFlTSXNJbWx1WkdWNElqb3hMQ0prWld4MFlTSTZleUowZVhCbElqb2lkR1Y0ZEY5a1pXeDBZ
        U0lzSW5SbGVIUWlPaUkxTVNKOWZRPT0iLCJwIjoiYWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4eXpB
        QkNERUZHSCJ9x3275QAAAMQAAABLmLkJags6ZXZlbnQtdHlwZQcABWNodW5rDTpjb250ZW50LXR5
        cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiYnl0ZXMiOiJleUow
        ZVhCbElqb2lZMjl1ZEdWdWRGOWliRzlqYTE5emRHOXdJaXdpYVc1a1pYZ2lPakY5IiwicCI6ImFi
        Y2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6QUJDREVGR0gifR/5hA0AAAEgAAAAS46xu9ALOmV2ZW50
        LXR5cGUHAAVjaHVuaw06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10
        eXBlBwAFZXZlbnR7ImJ5dGVzIjoiZXlKMGVYQmxJam9pYldWemMyRm5aVjlrWld4MFlTSXNJbVJs
        YkhSaElqcDdJbk4wYjNCZmNtVmhjMjl1SWpvaVpXNWtYM1IxY200aUxDSnpkRzl3WDNObGNYVmxi
        bU5sSWpwdWRXeHNmU3dpZFhOaFoyVWlPbnNpYjNWMGNIVjBYM1J2YTJWdWN5STZOMzE5IiwicCI6
        ImFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6QUJDREVGR0gifVT+NekAAACwAAAAS5TrT2ULOmV2
        ZW50LXR5cGUHAAVjaHVuaw06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2Fn
        ZS10eXBlBwAFZXZlbnR7ImJ5dGVzIjoiZXlKMGVYQmxJam9pYldWemMyRm5aVjl6ZEc5d0luMD0i
        LCJwIjoiYWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4eXpBQkNERUZHSCJ9STHS+g==
    ending: complete
    started: 1799291180.828
    timeline:
    - [request, 0.001, 197]
    - [response, 0.013, 568]
    - [response, 0.013, 284]
    - [response, 0.013, 280]
    - [response, 0.013, 280]
    - [response, 0.013, 344]
    - [response, 0.013, 196]
    - [response, 0.013, 256]
    - [response, 0.013, 256]
    - [response, 0.013, 196]
    - [response, 0.013, 288]
    - [response, 0.013, 176]
version: 1
