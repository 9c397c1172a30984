package io.tidewater.testing.deployment.stores;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;

/** OAuth2 before a REST catalog: a client's secret buys the token that all else demands. */
record TokenGate(Set<String> clientSecrets, String token) implements Filter {
  @Override
  public void doFilter(ServletRequest in, ServletResponse out, FilterChain catalog)
      throws IOException, ServletException {
    var request = (HttpServletRequest) in;
    if (request.getRequestURI().endsWith("/oauth/tokens")) {
      if (clientSecrets.contains(String.valueOf(request.getParameter("client_secret")))) {
        answer(out, 200, "{\"access_token\": \"%s\", \"token_type\": \"bearer\"}".formatted(token));
      } else {
        answer(
            out, 401, "{\"error\": \"invalid_client\", \"error_description\": \"Wrong secret\"}");
      }
    } else if (("Bearer " + token).equals(request.getHeader("Authorization"))) {
      catalog.doFilter(in, out);
    } else {
      answer(
          out,
          401,
          "{\"error\": {\"message\": \"No token\", \"type\": \"Refused\", \"code\": 401}}");
    }
  }

  private static void answer(ServletResponse out, int status, String json) throws IOException {
    ((HttpServletResponse) out).setStatus(status);
    out.setContentType("application/json");
    out.getWriter().write(json);
  }
}
