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
      AAAAAWUK4gIKRAog+G/vt3dhC84ruo8HKIQw61iVfE2a2Sg2CfLTmB9Qhf5CIE6BFAlOMj/tNjXl
      XhDQiqnJnxWlXOjGQuqdpineGSNfEgsSCRIHIgVSA1VUQxowCgpjb21wb3Nlci0yGgpjb21wb3Nl
      ci0yIgpjb21wb3Nlci0yKgpjb21wb3Nlci0yIrQBCrEBChJjbGllbnRfZ2V0X3dlYXRoZXISHlJl
      cG9ydHMgdGhlIHdlYXRoZXIgaW4gYSBjaXR5LhpcKloKEAoEdHlwZRIIGgZvYmplY3QKLgoKcHJv
      cGVydGllcxIgKh4KHAoEY2l0eRIUKhIKEAoEdHlwZRIIGgZzdHJpbmcKFgoIcmVxdWlyZWQSCjII
      CgYaBGNpdHkiCXdpcmVwcm9vZioSY2xpZW50X2dldF93ZWF0aGVyKiRmZmZiODIyYS1kZjMwLTQ0
      MTMtYTUyMy1kZTUwNzIzMThlM2UAAAAAZxplCAESYQpfeyJyb2xlIjoidXNlciIsImNvbnRlbnQi
      Olt7InR5cGUiOiJ0ZXh0IiwidGV4dCI6IldoYXQgaXMgdGhlIHdlYXRoZXIgaW4gT3Nsbz8gVXNl
      IHRoZSB0b29sLiJ9XX0AAAAAThpMCAISSApGCkQKIE0xTV+iSk46vaTg5YaLxZSGoXTeV+5jcREI
      xAAMvnXcEiBmUcNIUHBGz8tyGpIXXVqX0An2s7fIrTRNxvwSt3JkFAAAAABeGlwIAxJYClYKKldo
      YXQgaXMgdGhlIHdlYXRoZXIgaW4gT3Nsbz8gVXNlIHRoZSB0b29sLhIkMDdhNzA1ZTctMjU3NC00
      MWJkLTg2NzUtODRjYzhkOWM0NmNkGgAgAQAAAAB0GnIIBBJuCmwSanpoClIKEmNsaWVudF9nZXRf
      d2VhdGhlchIOCgRjaXR5EgYaBE9zbG8aDWNhbGxfb3NsbzAwMDEiCXdpcmVwcm9vZioSY2xpZW50
      X2dldF93ZWF0aGVyEhIKEAoOCgwKClNub3csIC0zIEM=
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/2
    headers:
      content-type: [application/connect+proto]
      connect-content-encoding: [gzip]
      x-wireproof-mock: ['1']
    body:
      string: !!binary |
        AAAAACgiJggBEiIKIPhv77d3YQvOK7qPByiEMOtYlXxNmtkoNgny05gfUIX+AAAAACgiJggCEiIK
        IE6BFAlOMj/tNjXlXhDQiqnJnxWlXOjGQuqdpineGSNfAAAAACgiJggDEiIKIE0xTV+iSk46vaTg
        5YaLxZSGoXTeV+5jcREIxAAMvnXcAAAAACgiJggEEiIKIGZRw0hQcEbPy3IakhddWpfQCfazt8it
        NE3G/BK3cmQUAAAAABMKEQoPCg1JdCBpcyBzbm93aW5nAAAAAA8KDQoLCgkgaW4gT3Nsby4AAAAA
        BgoEQgIIBwAAAAB6IngIBRp0CiA6boN8bjchwVlh1WyPuQLMooXVIormu/g0yaL0c1EFbRJQeyJy
        b2xlIjoiYXNzaXN0YW50IiwiY29udGVudCI6W3sidHlwZSI6InRleHQiLCJ0ZXh0IjoiSXQgaXMg
        c25vd2luZyBpbiBPc2xvLiJ9XX0AAAAARCJCCAYaPgogZ+xX18yrj1MGgIxoroTKoDckHQrANQyc
        lvpll936xH0SGgoYChZJdCBpcyBzbm93aW5nIGluIE9zbG8uAAAAAE4iTAgHGkgKINSO8StkSSMK
        yO9cIujeo3C6Gw2fJE2Cb75dNXhFL5R2EiQKIhIgZ+xX18yrj1MGgIxoroTKoDckHQrANQyclvpl
        l936xH0AAAAAoxqgAQog+G/vt3dhC84ruo8HKIQw61iVfE2a2Sg2CfLTmB9Qhf4KIDpug3xuNyHB
        WWHVbI+5AsyihdUiiua7+DTJovRzUQVtKgcIoxgQwJoMQiBOgRQJTjI/7TY15V4Q0IqpyZ8VpVzo
        xkLqnaYp3hkjX0Ig1I7xK2RJIwrI71wi6N6jcLobDZ8kTYJvvl01eEUvlHaSAQxjaGVja3BvaW50
        LTEAAAAACQoHcgUInBgQBwIAAAACe30=
    ending: complete
    started: 1798903257.526
    timeline:
    - [request, 0.014, 362]
    - [response, 0.033, 90]
    - [request, 0.034, 191]
    - [response, 0.045, 90]
    - [request, 0.048, 220]
    - [response, 0.051, 24]
    - [response, 0.051, 20]
    - [response, 0.051, 11]
    - [response, 0.051, 127]
    - [response, 0.051, 73]
    - [response, 0.051, 83]
    - [response, 0.052, 168]
    - [response, 0.052, 14]
    - [response, 0.052, 7]
version: 1
