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
      AAAAAXkK9gIKABJjCmEKVgoqV2hhdCBpcyB0aGUgd2VhdGhlciBpbiBPc2xvPyBVc2UgdGhlIHRv
      b2wuEiQzMjM3NmJkYy01MTgzLTQ0MmUtYWQ4OC1hNzI1Y2NjNmFjMjcaACABEgciBVIDVVRDGjAK
      CmNvbXBvc2VyLTIaCmNvbXBvc2VyLTIiCmNvbXBvc2VyLTIqCmNvbXBvc2VyLTIitAEKsQEKEmNs
      aWVudF9nZXRfd2VhdGhlchIeUmVwb3J0cyB0aGUgd2VhdGhlciBpbiBhIGNpdHkuGlwqWgoQCgR0
      eXBlEggaBm9iamVjdAouCgpwcm9wZXJ0aWVzEiAqHgocCgRjaXR5EhQqEgoQCgR0eXBlEggaBnN0
      cmluZwoWCghyZXF1aXJlZBIKMggKBhoEY2l0eSIJd2lyZXByb29mKhJjbGllbnRfZ2V0X3dlYXRo
      ZXIqJGM5Y2IxOWFmLWYwY2UtNGMzMi04NDU4LWRiYzQzZGU3ODJmYQAAAAAGGgQIARoAAAAAAAYa
      BAgCGgAAAAAABhoECAMaAA==
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/2
    headers:
      content-type: [application/connect+proto]
      connect-content-encoding: [gzip]
      x-wireproof-mock: ['1']
    body:
      string: !!binary |
        AAAAAGsKaRJnChVjYWxsXzNiNmZhYWJmMDdmNTZiZmQSTnpMCkoKEmNsaWVudF9nZXRfd2VhdGhl
        choVY2FsbF8zYjZmYWFiZjA3ZjU2YmZkIgl3aXJlcHJvb2YqEmNsaWVudF9nZXRfd2VhdGhlcgAA
        AAB1CnM6cQoVY2FsbF8zYjZmYWFiZjA3ZjU2YmZkEk56TApKChJjbGllbnRfZ2V0X3dlYXRoZXIa
        FWNhbGxfM2I2ZmFhYmYwN2Y1NmJmZCIJd2lyZXByb29mKhJjbGllbnRfZ2V0X3dlYXRoZXIaCHsi
        Y2l0eSI6AAAAAHwKejp4ChVjYWxsXzNiNmZhYWJmMDdmNTZiZmQSTnpMCkoKEmNsaWVudF9nZXRf
        d2VhdGhlchoVY2FsbF8zYjZmYWFiZjA3ZjU2YmZkIgl3aXJlcHJvb2YqEmNsaWVudF9nZXRfd2Vh
        dGhlchoPeyJjaXR5IjoiT3NsbyJ9AAAAAAYKBEICCAcAAAAAiyKIAQgBGoMBCiD4b++3d2ELziu6
        jwcohDDrWJV8TZrZKDYJ8tOYH1CF/hJfeyJyb2xlIjoidXNlciIsImNvbnRlbnQiOlt7InR5cGUi
        OiJ0ZXh0IiwidGV4dCI6IldoYXQgaXMgdGhlIHdlYXRoZXIgaW4gT3Nsbz8gVXNlIHRoZSB0b29s
        LiJ9XX0AAAAAgCJ+CAIaegoggUSCuqMZEef6JU+gkxjOG0tLGJP/eIbQY2rHbvRggcISVgoqV2hh
        dCBpcyB0aGUgd2VhdGhlciBpbiBPc2xvPyBVc2UgdGhlIHRvb2wuEiQzMjM3NmJkYy01MTgzLTQ0
        MmUtYWQ4OC1hNzI1Y2NjNmFjMjcaACABAAAAAE4iTAgDGkgKIJ5DznrKpaxjkOSN4cB1e3vkV9qR
        xpiTzs7AQMGmEEU0EiQKIgoggUSCuqMZEef6JU+gkxjOG0tLGJP/eIbQY2rHbvRggcIAAAAAXhpc
        CiD4b++3d2ELziu6jwcohDDrWJV8TZrZKDYJ8tOYH1CF/ioHCKMYEMCaDEIgnkPOesqlrGOQ5I3h
        wHV7e+RX2pHGmJPOzsBAwaYQRTSSAQxjaGVja3BvaW50LTEAAAAAahJoCGRaWgoSY2xpZW50X2dl
        dF93ZWF0aGVyEg4KBGNpdHkSBhoET3NsbxoVY2FsbF8zYjZmYWFiZjA3ZjU2YmZkIgl3aXJlcHJv
        b2YqEmNsaWVudF9nZXRfd2VhdGhlcnoIZXhlYy0xMDA=
    ending: abandoned
    started: 1798903048.408
    timeline:
    - [request, 0.008, 382]
    - [response, 0.025, 112]
    - [response, 0.026, 122]
    - [response, 0.026, 129]
    - [response, 0.026, 11]
    - [response, 0.026, 144]
    - [response, 0.026, 133]
    - [response, 0.026, 83]
    - [response, 0.026, 99]
    - [response, 0.026, 111]
    - [request, 0.04, 33]
version: 1
