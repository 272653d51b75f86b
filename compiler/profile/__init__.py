"""A table in, a draft of its checks out.

catalog -> measuring -> Profile -> drafting -> Draft
               |                       |
           candidates               privacy
"""
