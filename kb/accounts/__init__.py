"""People, their tokens and the ways that they sign in.

`credentials` makes and checks tokens and invitations, `middleware` signs in a request by its token, and
`guards` protect views. Company sign-in is `oidc`, with `company_membership`.
"""
