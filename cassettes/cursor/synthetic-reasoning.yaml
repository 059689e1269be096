metadata:
  wireproof_format: 1
  origin: {kind: synthetic, source: wireproof mock, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: https://provider.invalid/agent.v1.AgentService/Run
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/connect+proto]
      connect-protocol-version: ['1']
      connect-accept-encoding: [gzip]
      authorization: [Bearer SCRUBBED]
    body: !!binary |
      AAAAAK0KqgEKABJMCkoKPwoTV2hhdCBpcyAxNyB0aW1lcyAzPxIkM2ViMWYyZWEtOThjYi00ODMx
      LTk4ZGQtN2Q3NTRlZjgyZDllGgAgARIHIgVSA1VUQxowCgpjb21wb3Nlci0yGgpjb21wb3Nlci0y
      Igpjb21wb3Nlci0yKgpjb21wb3Nlci0yIgAqJGIzYjlmOWQxLTNkMWQtNGI0OC1iYTE2LTY5N2Fi
      ZmY3NTgxOA==
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/2
    headers:
      content-type: [application/connect+proto]
      connect-content-encoding: [gzip]
      x-wireproof-mock: ['1']
    body:
      string: !!binary |
        AAAAABQKEiIQCg5UaHJlZSB0ZW5zIGFuZAAAAAAUChIiEAoOIHRocmVlIHNldmVucy4AAAAACAoG
        CgQKAjUxAAAAAAYKBEICCAcAAAAAciJwCAEabAogUczNA3l/23Psl8Y7xCbfFAXazo75vy/SKITD
        ft5CfPwSSHsicm9sZSI6InVzZXIiLCJjb250ZW50IjpbeyJ0eXBlIjoidGV4dCIsInRleHQiOiJX
        aGF0IGlzIDE3IHRpbWVzIDM/In1dfQAAAABpImcIAhpjCiAJmi300UUXT+ylcRFK+3O8weutyqOy
        EirT5fpJ0Bn/HRI/ChNXaGF0IGlzIDE3IHRpbWVzIDM/EiQzZWIxZjJlYS05OGNiLTQ4MzEtOThk
        ZC03ZDc1NGVmODJkOWUaACABAAAAAGYiZAgDGmAKIBoTbcaebNc6Y5s5ai5+NWHmjlSOGWOSHOGE
        KL/zNQ5OEjx7InJvbGUiOiJhc3Npc3RhbnQiLCJjb250ZW50IjpbeyJ0eXBlIjoidGV4dCIsInRl
        eHQiOiI1MSJ9XX0AAAAAMCIuCAQaKgogGDYC/hYkVhScUG3Aq4q8w9sMOWLKIshXzRgaSHSs6ukS
        BgoECgI1MQAAAABwIm4IBRpqCiBQOcSgbxGGJhrQk/iDmcmrg7t7eB6d6NtwG0vNE9rVhRJGCkQK
        IAmaLfTRRRdP7KVxEUr7c7zB663Ko7ISKtPl+knQGf8dEiAYNgL+FiRWFJxQbcCrirzD2ww5Ysoi
        yFfNGBpIdKzq6QAAAACAGn4KIFHMzQN5f9tz7JfGO8Qm3xQF2s6O+b8v0iiEw37eQnz8CiAaE23G
        nmzXOmObOWoufjVh5o5UjhljkhzhhCi/8zUOTioHCKMYEMCaDEIgUDnEoG8RhiYa0JP4g5nJq4O7
        e3genejbcBtLzRPa1YWSAQxjaGVja3BvaW50LTEAAAAACQoHcgUInBgQBwIAAAACe30=
    ending: complete
    started: 1798903048.536
    timeline:
    - [request, 0.003, 178]
    - [response, 0.028, 25]
    - [response, 0.028, 25]
    - [response, 0.028, 13]
    - [response, 0.028, 11]
    - [response, 0.028, 119]
    - [response, 0.028, 110]
    - [response, 0.028, 107]
    - [response, 0.029, 53]
    - [response, 0.029, 117]
    - [response, 0.029, 133]
    - [response, 0.029, 14]
    - [response, 0.029, 7]
version: 1
